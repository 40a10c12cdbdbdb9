#include "store/section_writer.h"

#include <fmt/format.h>

#include <filesystem>

#include "base/error.h"
#include "base/parallel.h"
#include "store/key_index.h"

namespace zipper::internal {
namespace {

constexpr Month kLive = INT64_MAX;

// The second piece for a place would be lost with no other sign.
void RequireNew(bool place_is_new) {
  if (!place_is_new) Fail(absl::StatusCode::kInternal, "two parts of a file have one place");
}

template <typename Get>
void PutField(std::span<const Entry> entries, const Get& get, Encoder& out) {
  std::array<uint64_t, kStoredBlockRows> words;
  const auto first = static_cast<uint64_t>(std::invoke(get, entries[0]));
  uint64_t varies = 0;
  for (size_t i = 0; i < entries.size(); ++i) {
    words[i] = static_cast<uint64_t>(std::invoke(get, entries[i]));
    varies |= words[i] ^ first;
  }
  varies == 0 ? PutLane({}, {.base = first}, out) : PutNumbers({words.data(), entries.size()}, out);
}

EntryBlock PutEntries(std::span<const Entry> entries, Encoder& out) {
  const int64_t start = out.bytes.size();
  out(std::ssize(entries));
  PutField(entries, &Entry::key, out);
  PutField(entries, &Entry::commit, out);
  PutField(entries, &Entry::time, out);
  PutField(entries, &Entry::extra, out);
  PutField(entries, &Entry::own, out);
  PutField(entries, [](const Entry& entry) { return entry.difference ^ entry.own; }, out);
  PutField(entries, &Entry::keep, out);
  PutField(entries, FlagsOf, out);
  EntryBlock run{BlockSince(out, start), {}, entries.front().key, entries.back().key};
  for (const Entry& entry : entries) {
    if (entry.kind > EntryKind::kRepair) continue;
    run.earliest = std::min(run.earliest, entry.time);
    run.latest = std::max(run.latest, entry.kind == EntryKind::kRepair ? entry.extra : entry.time);
  }
  return run;
}

}  // namespace

SectionWriter::SectionWriter(NewFile& file, const Definition& table, Effort effort)
    : file_(file), table_(table), effort_(effort), key_layout_(table.LayoutOf(table.key)) {
  for (const Family& family : table.families) layouts_.push_back(table.LayoutOf(family.columns));
}

void SectionWriter::AddKeys(int64_t place, RowAddresses keys) {
  if (keys.empty()) return;
  const int64_t width = key_layout_.width();
  Keys piece;
  piece.hashes.Reserve(std::ssize(keys));
  Encoder out;
  int64_t plain_bytes = 0;
  Buffer<uint8_t> together(kStoredBlockRows * width);
  std::array<uint64_t, kStoredBlockRows> hashes;
  while (!keys.empty()) {
    const RowAddresses block = keys.first(BlockLength(key_layout_, keys));
    const auto count = static_cast<int>(block.size());
    const int64_t start = out.bytes.size();
    PutRows(key_layout_, block, effort_, out);
    piece.blocks.push_back({BlockSince(out, start), count});
    plain_bytes += PlainBytes(key_layout_, block);
    for (int i = 0; i < count; ++i) key_layout_.Copy(block[i], &together[i * width]);
    HashRows(key_layout_, together.data(), count, hashes.data());
    std::copy_n(hashes.begin(), count, piece.hashes.Extend(count));
    keys = keys.subspan(count);
  }
  const int64_t offset = file_.Append(out.bytes);
  for (KeyBlock& block : piece.blocks) block.block.offset += offset;
  const std::lock_guard lock(mutex_);
  section_.keys += piece.hashes.size();
  section_.key_bytes += plain_bytes;
  section_.file_bytes += out.bytes.size();
  RequireNew(keys_.emplace(place, std::move(piece)).second);
}

int64_t SectionWriter::PutValues(const EntryRows& rows, int64_t first, Encoder& out,
                                 int64_t& plain_bytes) const {
  const int64_t families = std::ssize(layouts_);
  int64_t count = std::min<int64_t>(kStoredBlockRows, rows.entries.size() - first);
  std::array<const uint8_t*, kStoredBlockRows> addresses;
  const auto own_parts = [&](int64_t family) {
    size_t found = 0;
    for (int64_t i = first; i < first + count; ++i) {
      addresses[found] = rows.parts[i * families + family];
      found += rows.entries[i].own >> family & 1;
    }
    return RowAddresses(addresses.data(), found);
  };
  for (;; count /= 2) {
    int64_t bytes = 0;
    int64_t text_bytes = 0;
    for (int64_t f = 0; f < families; ++f) {
      const RowAddresses parts = own_parts(f);
      const int64_t plain = PlainBytes(layouts_[f], parts);
      bytes += plain;
      text_bytes += plain - std::ssize(parts) * layouts_[f].width();
    }
    if (count > 1 && text_bytes > kMostBlockBytes) continue;
    if (bytes == 0) return count;
    plain_bytes += bytes;
    break;
  }
  out(count);
  PutField(std::span(rows.entries).subspan(first, count), &Entry::own, out);
  Encoder family;
  for (int64_t f = 0; f < families; ++f) {
    family.bytes.Resize(0);
    PutRows(layouts_[f], own_parts(f), effort_, family);
    out(AsText(family.bytes));
  }
  return count;
}

void SectionWriter::AddEntries(int64_t place, const EntryRows& rows) {
  if (rows.entries.empty()) return;
  std::vector<EntryBlock> runs;
  Encoder entries;
  Encoder values;
  int64_t plain_bytes = 0;
  for (int64_t first = 0, count = 0; first < rows.entries.size(); first += count) {
    const int64_t start = values.bytes.size();
    count = PutValues(rows, first, values, plain_bytes);
    runs.push_back(PutEntries(std::span(rows.entries).subspan(first, count), entries));
    runs.back().values = BlockSince(values, start);
  }
  Tick latest = kBeforeAll;
  const int64_t value_bytes = values.bytes.size();
  values.bytes.Append(entries.bytes);
  const int64_t offset = file_.Append(values.bytes);
  for (EntryBlock& run : runs) {
    run.values.offset += offset;
    run.block.offset += offset + value_bytes;
    latest = std::max(latest, run.latest);
  }
  const std::lock_guard lock(mutex_);
  section_.entries += rows.entries.size();
  section_.value_bytes += plain_bytes;
  section_.file_bytes += values.bytes.size();
  section_.latest = std::max(section_.latest, latest);
  RequireNew(entries_.emplace(place, std::move(runs)).second);
}

Section SectionWriter::Finish() {
  if (keys_.empty() && entries_.empty()) return {};
  Contents contents;
  for (const Family& family : table_.families) {
    std::vector<int>& ids = contents.column_ids.emplace_back();
    for (const int column : family.columns) ids.push_back(table_.column_ids[column]);
  }
  std::vector<std::span<const uint32_t>> hashes;
  for (const auto& [place, piece] : keys_) {
    contents.keys.insert(contents.keys.end(), piece.blocks.begin(), piece.blocks.end());
    hashes.emplace_back(piece.hashes);
  }
  for (const auto& [place, runs] : entries_)
    contents.entries.insert(contents.entries.end(), runs.begin(), runs.end());
  contents.index = WriteIndex(hashes, file_, table_.threads, alike_);
  for (const Block& block : contents.index) section_.file_bytes += block.bytes;
  Encoder out;
  out(contents);
  section_.file = std::filesystem::path(file_.path()).filename();
  section_.contents = BlockSince(out, 0);
  section_.contents.offset = file_.Append(out.bytes);
  section_.file_bytes += out.bytes.size();
  return section_;
}

NewLayers::NewLayers(std::string directory, const Manifest& manifest, const Definition& table,
                     int64_t first_commit)
    : directory_(std::move(directory)),
      generation_(manifest.generation),
      buckets_(manifest.buckets()),
      table_(table),
      first_commit_(first_commit) {}

SectionWriter& NewLayers::Writer(int bucket, std::optional<Month> month) {
  const std::lock_guard lock(mutex_);
  auto found = drafts_.find(month.value_or(kLive));
  if (found == drafts_.end()) {
    const std::string prefix =
        !month       ? ""
        : month == 0 ? "archive-"
                     : fmt::format("archive-{:04}-{:02}-", *month / 12, *month % 12 + 1);
    Draft draft{std::make_unique<NewFile>(NewDataPath(directory_, generation_, prefix)),
                {month ? 0 : first_commit_, month, std::vector<Section>(buckets_)},
                {}};
    found = drafts_.emplace(month.value_or(kLive), std::move(draft)).first;
  }
  Draft& draft = found->second;
  return draft.writers
      .try_emplace(bucket, *draft.file, table_, month ? Effort::kTight : Effort::kUsual)
      .first->second;
}

void NewLayers::FinishSections() {
  for (auto& [month, draft] : drafts_) {
    for (auto& writers = draft.writers; !writers.empty(); writers.erase(writers.begin()))
      draft.layer.sections[writers.begin()->first] = writers.begin()->second.Finish();
  }
}

std::vector<Layer> NewLayers::layers() const {
  std::vector<Layer> made;
  for (const auto& [month, draft] : drafts_) {
    if (!std::ranges::all_of(draft.layer.sections, &Section::empty)) made.push_back(draft.layer);
  }
  return made;
}

Section NewLayers::LiveSection(int bucket) const {
  const auto found = drafts_.find(kLive);
  return found == drafts_.end() ? Section() : found->second.layer.sections[bucket];
}

void NewLayers::Sync() {
  for (auto& [month, draft] : drafts_) draft.file->Sync();
}

void NewLayers::Keep() {
  for (auto& [month, draft] : drafts_) draft.file->Keep();
}

std::string NewDataPath(const std::string& directory, int64_t generation, std::string_view prefix) {
  return fmt::format("{}/{}{:06}-{:016x}.data", directory, prefix, generation + 1, RandomNumber());
}

}  // namespace zipper::internal
