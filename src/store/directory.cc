#include "store/directory.h"

#include <unistd.h>

#include <chrono>
#include <cmath>
#include <filesystem>
#include <set>
#include <thread>

#include "absl/strings/ascii.h"
#include "base/error.h"
#include "base/parallel.h"
#include "base/text.h"

namespace zipper::internal {
namespace {

constexpr std::string_view kManifest = "manifest";
constexpr std::string_view kNextManifest = "manifest.new";
constexpr std::string_view kLog = "log";                // read-only handles share a lock on it
constexpr std::string_view kLock = "lock";              // the writer holds one on this
constexpr std::string_view kUnfinished = "unfinished";  // marks a table that is still being made

FileSystem& Files() { return FileSystem::Get(); }

// As NewDataPath() makes them, so that no file of the user's is taken for one.
bool IsDataName(std::string_view name) {
  constexpr size_t kTail = std::string_view("-0123456789abcdef.data").size();
  if (name.size() <= kTail || !name.ends_with(".data") || name[name.size() - kTail] != '-')
    return false;
  return std::ranges::all_of(name.substr(name.size() - kTail + 1, 16), absl::ascii_isxdigit);
}

bool IsOwnName(std::string_view name) {
  return IsDataName(name) || name == kNextManifest || name == kLog || name == kLock ||
         name == kUnfinished;
}

// Absolute, so that the host may change its directory.
std::string CheckedPath(const std::string& path) {
  if (path.empty() || path.contains('\0')) BadCall("{} is not a path", QuotedPath(path));
  const size_t scheme = path.find(":/");
  if (scheme != std::string::npos && scheme > 1 && path.find('/') > scheme) {
    BadCall(
        "{} has the scheme {}, which is not served: a table needs a file system that is mounted",
        QuotedPath(path), Quoted(path.substr(0, scheme) + "://"));
  }
  std::string absolute = std::filesystem::absolute(path);
  while (absolute.size() > 1 && absolute.ends_with('/')) absolute.pop_back();
  return absolute;
}

bool IsNotFound(const Error& error) { return error.code() == absl::StatusCode::kNotFound; }

// Returns false if it was there.
bool MakeDirectories(const std::string& path) {
  const std::string parent = std::filesystem::path(path).parent_path();
  try {
    return Files().MakeDirectory(path, false);
  } catch (const Error& error) {
    if (!IsNotFound(error) || parent == path) throw;
  }
  MakeDirectories(parent);  // or another process has, just now
  return Files().MakeDirectory(path, false);
}

// Returns false if the time runs out.
bool Lock(File& file, bool exclusive, double seconds) {
  const auto start = std::chrono::steady_clock::now();
  while (!file.TryLock(exclusive)) {
    if (std::chrono::steady_clock::now() - start >= std::chrono::duration<double>(seconds))
      return false;
    StopIfAsked();
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return true;
}

// A file that the manifest lists must be there.
std::unique_ptr<File> OpenListed(const std::string& path, Access access) {
  try {
    return Files().Open(path, access);
  } catch (const Error& error) {
    if (IsNotFound(error)) Damaged(path, "it is missing");
    throw;
  }
}

}  // namespace

std::unique_ptr<Directory> Directory::Create(const std::string& path, Manifest manifest) {
  std::unique_ptr<Directory> directory(
      new Directory(path.empty() ? TemporaryPath() : CheckedPath(path)));
  directory->is_temporary_ = path.empty();
  directory->manifest_ = std::move(manifest);
  directory->manifest_.table_id = directory->manifest_.log_checksum = RandomNumber();
  directory->log_checksum_ = directory->manifest_.table_id;
  directory->Claim();
  return directory;
}

void Directory::Claim() {
  was_made_ = is_temporary_ ? Files().MakeDirectory(path_, true) : MakeDirectories(path_);
  const auto check_free = [&] {
    std::vector<std::string> names;
    try {
      names = Files().List(path_);
    } catch (const Error& error) {
      if (!IsNotFound(error)) throw;
      Fail(absl::StatusCode::kAlreadyExists, "{} is a file, and a table needs a directory",
           QuotedPath(path_));
    }
    std::erase(names, kLock);
    if (names.empty() ||
        (std::ranges::contains(names, kUnfinished) && std::ranges::all_of(names, IsOwnName)))
      return;
    Fail(absl::StatusCode::kAlreadyExists, "{} {}", QuotedPath(path_),
         std::ranges::contains(names, kManifest)
             ? "already holds a table: open it, or choose another path"
             : "is not empty: a new table needs a directory of its own");
  };
  check_free();
  LockForWriting();
  check_free();  // another process may have finished one meanwhile
  is_unfinished_ = true;
  Files().Open(PathOf(kUnfinished), Access::kCreate);
  SyncNames();
  RemoveUnused();  // what an earlier try left
  log_ = Files().Open(PathOf(kLog), Access::kReplace);
  // The directory's own name must last too, and so must those of any parents that were made for it.
  for (std::filesystem::path at = path_; !is_temporary_ && at.has_relative_path();
       at = at.parent_path()) {
    if (!Files().MayChange(at.parent_path())) break;
    Files().SyncDirectory(at.parent_path());
  }
}

void Directory::LockForWriting() {
  std::unique_ptr<File> lock = Files().Open(PathOf(kLock), Access::kCreate);
  if (!Lock(*lock, true, wait_seconds_)) {
    Fail(absl::StatusCode::kUnavailable,
         "another writer has {} open. wait_seconds= would wait for it, and read_only=True would "
         "read beside it",
         QuotedPath(path_));
  }
  lock_ = std::move(lock);
  process_ = getpid();
}

std::unique_ptr<Directory> Directory::Open(const std::string& path, const OpenOptions& options) {
  if (!(options.wait_seconds >= 0)) BadCall("wait_seconds cannot be {}", options.wait_seconds);
  std::unique_ptr<Directory> directory(new Directory(CheckedPath(path)));
  directory->wait_seconds_ = options.wait_seconds;
  directory->manifest_ = directory->ReadManifest();  // before anything is touched
  directory->log_checksum_ = directory->manifest_.table_id;
  if (!options.read_only) directory->LockForWriting();
  directory->log_ =
      OpenListed(directory->PathOf(kLog), options.read_only ? Access::kRead : Access::kUpdate);
  if (options.read_only) {
    Lock(*directory->log_, false, INFINITY);  // only the last step of an erase holds it
  } else {
    directory->SyncNames();  // a writer may have died between its rename and its sync
  }
  return directory;
}

std::unique_ptr<Directory> Directory::OpenDamaged(const std::string& path) {
  std::unique_ptr<Directory> directory(new Directory(CheckedPath(path)));
  directory->is_damaged_ = true;
  directory->manifest_ = directory->ReadManifest();
  directory->log_checksum_ = directory->manifest_.table_id;
  directory->log_ = OpenListed(directory->PathOf(kLog), Access::kRead);
  return directory;
}

std::unique_ptr<Directory> Directory::OpenAgain() const {
  std::unique_ptr<Directory> directory(new Directory(path_));
  directory->manifest_ = manifest_;
  directory->log_checksum_ = manifest_.table_id;
  directory->log_ = OpenListed(PathOf(kLog), Access::kRead);
  return directory;
}

Directory::~Directory() {
  if (lock_ != nullptr && process_ != getpid()) return;  // a forked child's copy
  try {
    if (is_unfinished_ || is_temporary_) RemoveOwnFiles();
    if (was_made_ && (is_unfinished_ || is_temporary_ || lock_ == nullptr)) Files().Remove(path_);
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): it is still marked unfinished
  }
}

void Directory::RemoveOwnFiles() const {
  for (const std::string& name : Files().List(path_)) {
    if ((IsOwnName(name) && name != kUnfinished && name != kLock) ||
        (is_temporary_ && name == kManifest))
      Files().Remove(PathOf(name));
  }
  SyncNames();
  Files().Remove(PathOf(kUnfinished));
  Files().Remove(PathOf(kLock));
}

void Directory::Sync(File& file) const {
  if (!is_temporary_) file.Sync();
}

void Directory::SyncNames() const {
  if (!is_temporary_) Files().SyncDirectory(path_);
}

void Directory::CheckWritable() const {
  if (is_read_only()) Refuse("{} was opened read-only", QuotedPath(path_));
  if (process_ != getpid())
    Refuse("{} was opened by the process that this one was forked from: open it here",
           QuotedPath(path_));
  // Its paths would lead into whatever stands there now, such as a backup that was restored.
  if (!lock_->IsAtPath() || !log_->IsAtPath())
    Refuse("{} has been moved or replaced since it was opened: open it again", QuotedPath(path_));
}

Manifest Directory::ReadManifest() const {
  std::unique_ptr<File> file;
  try {
    file = Files().Open(PathOf(kManifest), Access::kRead);
  } catch (const Error& error) {
    if (!IsNotFound(error)) throw;
    Fail(absl::StatusCode::kNotFound, "there is no zipper table at {}: it has no file named {}",
         QuotedPath(path_), kManifest);
  }
  constexpr int64_t kMostBytes = int64_t{1} << 30;
  Buffer<uint8_t> bytes(std::min(file->Size(), kMostBytes));
  file->Read(0, bytes);
  return DecodeManifest(bytes, file->path(), is_damaged_);
}

// Each record's checksum starts from the one before, so none can be lost, moved or replaced.
void Directory::ReadLog(const Manifest& manifest, Catalog& catalog) {
  // NFS shows what another machine has added to a file only to those who open it afterwards.
  const std::unique_ptr<File> reopened = is_read_only() && log_bytes_ < manifest.log_bytes
                                             ? OpenListed(log_->path(), Access::kRead)
                                             : nullptr;
  const File& log = reopened == nullptr ? *log_ : *reopened;
  const int64_t end = std::min(manifest.log_bytes, log.Size());
  Buffer<uint8_t> bytes(std::max<int64_t>(0, end - log_bytes_));
  log.Read(log_bytes_, bytes);
  Decoder in(bytes, log.path());
  while (!in.empty()) {
    Decoder body = in.Nested();
    uint64_t checksum = 0;
    in(checksum);
    in.Require(checksum == Checksum(body.rest(), log_checksum_),
               "a record does not match its checksum");
    Record record;
    body(record);
    in.Require(catalog.Accepts(record), "a record does not follow from those before it");
    catalog.Apply(std::move(record));
    log_checksum_ = checksum;
    log_bytes_ = end - std::ssize(in.rest());
  }
  in.Require(log_bytes_ == manifest.log_bytes && log_checksum_ == manifest.log_checksum,
             "it does not have all that the manifest acknowledges");
}

void Directory::Refresh(Catalog& catalog) {
  if (is_in_doubt_) {
    Fail(absl::StatusCode::kUnavailable,
         "a commit to {} failed at its last step, and may or may not have lasted: close the table, "
         "and open it again",
         QuotedPath(path_));
  }
  if (!is_stale_ && !is_read_only()) return;
  Manifest manifest = ReadManifest();
  if (manifest.table_id != manifest_.table_id)
    Refuse("{} now holds another table: open it again", QuotedPath(path_));
  if (!is_stale_ && manifest.generation == manifest_.generation) return;
  is_stale_ = true;
  ReadLog(manifest, catalog);
  decltype(sections_) still_listed;
  for (const Layer& layer : manifest.layers) {
    for (const Section& section : layer.sections) {
      if (!section.empty())
        still_listed.insert(sections_.extract({section.file, section.contents.offset}));
    }
  }
  sections_ = std::move(still_listed);
  std::erase_if(files_, [](const auto& file) { return file.second.expired(); });
  manifest_ = std::move(manifest);
  is_stale_ = false;
}

std::vector<View::Sources> Directory::OpenSections(const Manifest& manifest, int first, int end) {
  std::vector<View::Sources> buckets(manifest.buckets());
  for (int bucket = first; bucket < end; ++bucket) {
    Id next_key = 0;
    for (size_t layer = 0; layer < manifest.layers.size(); ++layer) {
      const Section& section = manifest.layers[layer].sections[bucket];
      const Id first_key = std::exchange(next_key, next_key + static_cast<Id>(section.keys));
      if (section.empty()) continue;
      // A draft's file may be given up, and must not stay open then: it would keep the disk full.
      const bool is_published = layer < manifest_.layers.size() && bucket < manifest_.buckets() &&
                                manifest_.layers[layer].sections[bucket].file == section.file;
      std::shared_ptr<const SectionReader> of_draft;
      auto& reader = is_published ? sections_[{section.file, section.contents.offset}] : of_draft;
      if (reader == nullptr) {
        std::shared_ptr<const File> file = files_[section.file].lock();
        if (file == nullptr)
          files_[section.file] = file = OpenListed(PathOf(section.file), Access::kRead);
        reader = std::make_shared<SectionReader>(file, section, first_key);
      }
      buckets[bucket].push_back({reader, layer, manifest.layers[layer].month});
    }
  }
  return buckets;
}

void Directory::CheckPlanned(const Section& section) const {
  try {
    const std::unique_ptr<File> file = Files().Open(PathOf(section.file), Access::kRead);
    if (section.contents.offset + section.contents.bytes > file->Size())
      Damaged(file->path(), "it is cut short");
    ReadBlocks(*file, {&section.contents, 1}, [](size_t, Decoder) {});
  } catch (const Error& error) {
    if (!IsNotFound(error)) throw;
    Refuse(
        "a plan's file, {}, is gone, as it is once another writer opens the table: make the plans "
        "again",
        QuotedPath(PathOf(section.file)));
  }
}

void Directory::Prepare(Manifest next, std::span<const Record> records,
                        std::span<NewLayers* const> files) const {
  for (NewLayers* layers : files) {
    if (!is_temporary_) layers->Sync();
  }
  CheckWritable();
  next.table_id = manifest_.table_id;
  next.generation = manifest_.generation + 1;
  next.log_checksum = manifest_.log_checksum;
  Encoder tail;
  for (const Record& record : records) {
    next.expired = std::max(next.expired, record.expired);
    Encoder body;
    body(record);
    next.log_checksum = Checksum(body.bytes, next.log_checksum);
    tail(AsText(body.bytes), next.log_checksum);
  }
  next.log_bytes = manifest_.log_bytes + tail.bytes.size();
  if (!records.empty()) {
    log_->Write(manifest_.log_bytes, tail.bytes);
    Sync(*log_);
  }
  const std::unique_ptr<File> file = Files().Open(PathOf(kNextManifest), Access::kReplace);
  file->Write(0, EncodeManifest(next));
  Sync(*file);
  SyncNames();
}

void Directory::Publish(std::span<NewLayers* const> files) {
  CheckWritable();
  const std::string from = PathOf(kNextManifest);
  const std::string to = PathOf(kManifest);
  for (NewLayers* layers : files) layers->Keep();
  const std::string mark = is_unfinished_ ? PathOf(kUnfinished) : "";
  is_in_doubt_ = is_stale_ = true;
  is_unfinished_ = false;
  try {
    Files().Rename(from, to);
    SyncNames();
  } catch (const Error& error) {
    Fail(error.code(),
         "{}. The commit may or may not have lasted: close the table, and open it again",
         error.what());
  }
  is_in_doubt_ = false;
  if (!mark.empty()) TryToRemove(mark);
}

void Directory::RemoveUnused() {
  if (!lock_->IsAtPath()) return;
  std::set<std::string_view> listed;
  for (const Layer& layer : manifest_.layers) {
    for (const Section& section : layer.sections) listed.insert(section.file);
  }
  for (const std::string& name : Files().List(path_)) {
    const bool is_unused = IsDataName(name)
                               ? !listed.contains(name)
                               : name == kNextManifest || (name == kUnfinished && !is_unfinished_);
    if (!is_unused) continue;
    has_unsynced_removal_ = true;
    Files().Remove(PathOf(name));
  }
  if (has_unsynced_removal_) SyncNames();
  has_unsynced_removal_ = false;
}

std::unique_ptr<File> Directory::ExcludeReaders() const {
  std::unique_ptr<File> log = Files().Open(PathOf(kLog), Access::kUpdate);
  if (!Lock(*log, true, wait_seconds_)) {
    Fail(absl::StatusCode::kUnavailable,
         "a reader has {} open, and with it the files that hold these keys. Close it, or open the "
         "table with wait_seconds=",
         QuotedPath(path_));
  }
  return log;
}

Directory::Usage Directory::Measure(const Manifest& manifest) {
  std::map<std::string_view, int64_t> sizes = {
      {kManifest, EncodeManifest(manifest).size()}, {kLog, manifest.log_bytes}, {kLock, 0}};
  for (const Layer& layer : manifest.layers) {
    for (const Section& section : layer.sections) {
      if (section.empty()) continue;
      int64_t& size = sizes[section.file];
      size = std::max(size, section.contents.offset + section.contents.bytes);
    }
  }
  Usage usage{std::ssize(sizes)};
  for (const auto& [name, size] : sizes) usage.bytes += size;
  return usage;
}

}  // namespace zipper::internal
