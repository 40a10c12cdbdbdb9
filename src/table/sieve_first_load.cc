// The sieve of a table with no keys. It writes each row to a file as a new key, and learns from the
// file's index whether any key came twice.
#include "column/input_stream.h"
#include "table/sieve.h"
#include "table/sizing.h"

namespace zipper::internal {
namespace {

class FirstLoadSieve final : public Sieve {
 public:
  explicit FirstLoadSieve(Setting setting)
      : Sieve(std::move(setting)),
        files_(std::in_place, setting_.directory, setting_.manifest, table_, 0) {}

  void GiveUp(PassOn pass_on) override {
    if (!files_) return;
    if (rows_ > 0) PassOnStored(Written(), KeyRange(0, rows_), std::identity(), pass_on);
    written_.reset();
    files_.reset();
  }

  Buffer<Id> KeysLeft() const override { return {}; }

  void Complete(Plan& plan, std::vector<NewLayers*>& files) override {
    if (!files_ || rows_ == 0) return;
    Count(rows_, true, plan);
    plan.written[0] = files_->LiveSection(0);  // no row was passed on, so nothing else was written
    files.push_back(&*files_);
  }

 private:
  int64_t Prepare(const Rows& rows, const RowEncoder& /*keys*/, PassOn pass_on) override {
    bytes_ += ApproximateBytes(rows.input());
    if (!FitsOneBucket(rows_ + rows.size(), bytes_, table_.options.memory_limit)) GiveUp(pass_on);
    rows_ += rows.size();
    return kTaskRows;
  }

  void Settle(Share& share) override {
    share.KeepAll();
    if (!files_) return;
    const auto first = static_cast<Id>(share.numbers[0]);  // each row's key has the row's number
    const Buffer<Id> all = KeyRange(0, std::exchange(share.numbers, {}).size());
    Buffer<const uint8_t*> addresses(all.size());
    share.kept[0]->Fetch(all, addresses.data());
    files_->Writer(0).AddKeys(first, addresses);

    const int64_t families = std::ssize(table_.families);
    Entry entry = Entry::First(at_, table_.all_families());
    entry.commit = static_cast<int32_t>(setting_.commit);
    EntryRows rows{Buffer<Entry>(all.size(), entry), Buffer<const uint8_t*>(all.size() * families)};
    for (const Id i : all) rows.entries[i].key = first + i;
    for (int64_t f = 0; f < families; ++f) {
      const RowStore& store = *share.kept[f + 1];
      for (const Id i : all) rows.parts[i * families + f] = store[i];
    }
    files_->Writer(0).AddEntries(first, rows);
  }

  void PassOnRepeated(PassOn pass_on) override {
    if (!files_ || rows_ == 0) return;
    Buffer<Id> alike;
    files_->Writer(0).ListAlikeIn(alike);
    const View& written = Written();
    KeyDictionary distinct(table_.LayoutOf(table_.key));
    written.ReadKeys(0, alike, *distinct.store(), distinct.store()->Extend(alike.size()));
    distinct.IndexStore(table_.threads);
    if (distinct.size() < alike.size()) GiveUp(pass_on);
  }

  // Ends the file, and reads it as a table.
  const View& Written() {
    if (written_) return *written_;
    files_->FinishSections();
    const Section section = files_->LiveSection(0);
    const auto reader = std::make_shared<SectionReader>(
        FileSystem::Get().Open(setting_.directory + "/" + section.file, Access::kRead), section, 0);
    return written_.emplace(std::make_shared<Definition>(table_), setting_.manifest,
                            std::vector<bool>(setting_.commit + 1, true), kBeforeAll,
                            std::vector<View::Sources>{{{reader, 0, {}}}});
  }

  std::optional<NewLayers> files_;  // none once it has given up
  std::optional<View> written_;
  int64_t rows_ = 0;
  int64_t bytes_ = 0;
};

}  // namespace

std::unique_ptr<Sieve> MakeFirstLoadSieve(Sieve::Setting setting) {
  return std::make_unique<FirstLoadSieve>(std::move(setting));
}

}  // namespace zipper::internal
