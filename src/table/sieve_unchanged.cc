// The sieve of a table that has keys. It settles the rows that only repeat their key's latest.
// Snapshots mostly list their keys in the table's order, so each share of the rows needs only a
// short stretch of the table.
#include <atomic>
#include <mutex>

#include "base/parallel.h"
#include "table/sieve.h"

namespace zipper::internal {
namespace {

class UnchangedSieve final : public Sieve {
 public:
  explicit UnchangedSieve(Setting setting) : Sieve(std::move(setting)) {}

  void GiveUp(PassOn pass_on) override {
    PassOnWhere([](Id) { return true; }, pass_on);
  }

  Buffer<Id> KeysLeft() const override {
    if (settled_.empty()) return KeyRange(0, keys_);
    return KeysWhere([&](Id key) { return settled_[key] == kNone; });
  }

  void Complete(Plan& plan, std::vector<NewLayers*>& /*files*/) override {
    Count(settled_.size() - std::ranges::count(settled_, kNone), false, plan);
  }

 private:
  // Consecutive keys of the table.
  struct Stretch {
    Stretch(const View& view, const Definition& table, Id first_key, Id end_key, Tick time)
        : first(first_key), bucket(table) {
      const Chosen keys{0, KeyRange(first_key, end_key)};
      view.LoadTimelines({&keys, 1}, {Window::kWrite, {time, table.axis.never()}}, bucket);
      view.LoadKeys({&keys, 1}, bucket);
    }

    void Index() {
      IndexLoadedKeys(bucket);
      is_indexed = true;
    }

    // Finds the keys of a block by their order from `guess` on, and only if that fails by their
    // hashes. A few that it misses are left as kNone.
    void Find(BlockEncoder& block, std::span<Id> keys, Id& guess) {
      const int count = static_cast<int>(keys.size());
      for (int done = 0, misses = 0; done < count; ++misses) {
        const int followed = bucket.keys.FollowOrder(block[done], count - done, guess, &keys[done]);
        done += followed;
        if (followed > 0) guess = keys[done - 1] + 1;
        if (done == count) return;
        if (misses < count / 16) {
          keys[done++] = kNone;
          continue;
        }
        if (!is_indexed) Index();
        bucket.keys.Probe(block.rows(), count, keys.data());
        guess = keys.back() == kNone ? guess : keys.back() + 1;
        return;
      }
    }

    Id first;
    Bucket bucket;
    bool is_indexed = false;
  };

  // Where some of these rows' keys may be in the table.
  Buffer<Id> Sample(const Rows& rows, const RowEncoder& keys) const {
    Problems found_later(rows.input(), {});
    BlockEncoder block(keys, rows, found_later);
    const int64_t last = rows.size() - 1;
    Buffer<uint64_t> hashes;
    for (const int64_t row : {int64_t{0}, last / 1024, last / 64, last / 3, last - last / 3,
                              last - last / 64, last - last / 1024, last})
      HashRows(keys.layout(), block.Encode(row, 1), 1, hashes.Extend(1));
    return std::move(view_.Candidates(hashes, 0, 1)[0].keys);
  }

  // Those of a sample that are near enough to its middle to be in the order of this many rows.
  static std::span<const Id> InOrder(std::span<const Id> sample, int64_t rows) {
    if (sample.empty()) return {};
    const int64_t middle = sample[sample.size() / 2];
    return {std::ranges::lower_bound(sample, middle - 2 * rows),
            std::ranges::upper_bound(sample, middle + 2 * rows)};
  }

  // Loads the stretch that these rows seem to follow; or none, if that would take too much memory.
  void LoadStretch(const Rows& rows, const RowEncoder& keys, std::optional<Stretch>& out) const {
    const Buffer<Id> sample = Sample(rows, keys);
    if (const std::span<const Id> near = InOrder(sample, rows.size()); !near.empty()) {
      std::optional<Budget> share;
      if (Budget* whole = Budget::current)
        share.emplace(*whole, whole->limit_bytes() / 4 / table_.threads);
      try {
        out.emplace(view_, view_.table_alone(), near.front(), near.back() + 1, at_.time);
        return;
      } catch (const Error&) {
        if (!share || !share->HasRunOut()) throw;
      }
    }
    out.emplace(view_, view_.table_alone(), 0, 0, at_.time);
  }

  int64_t Prepare(const Rows& rows, const RowEncoder& keys, PassOn /*pass_on*/) override {
    const int64_t most = view_.SliceKeys(0);
    if (settled_.empty()) {
      settled_ = Buffer<int32_t>(keys_, kNone);
      is_passed_on_ = Buffer<uint8_t>(keys_, 0);
      const Rows first = rows.Between(0, std::min(most, rows.size()));
      const Buffer<Id> sample = Sample(first, keys);
      const int64_t limit = table_.options.memory_limit;
      const bool all_fits = limit == 0 || keys_ * view_.BytesForKey(0) <= limit / 2;
      if (all_fits && std::ssize(InOrder(sample, first.size())) * 2 < sample.size())
        whole_.emplace(view_, table_, 0, keys_, at_.time).Index();
    }
    if (unfound_.size() > keys_ / 4) LookForUnfound();
    return most;
  }

  void Settle(Share& share) override {
    const RowEncoder& key_encoder = share.encoders[0];
    std::optional<Stretch> own;
    if (!whole_) LoadStretch(share.rows, key_encoder, own);
    Stretch& stretch = whole_ ? *whole_ : *own;
    Id guess = 0;
    const int64_t first_number = share.rows.input().Cited(share.rows.Number(0));
    Buffer<Id> unfound;  // among the kept rows
    share.Keep([&](int64_t first, int count, std::span<BlockEncoder> block, int* kept) {
      std::array<Id, kBlockRows> keys;
      const std::span<Id> some(keys.data(), count);
      stretch.Find(block[0], some, guess);
      std::array<bool, kBlockRows> repeats;
      FindRepeats(stretch.bucket.timelines, some, block.subspan(1), repeats.data());
      int kept_count = 0;
      for (int i = 0; i < count; ++i) {
        const Id key = stretch.first + some[i];
        if (repeats[i] && Claim(key, first_number + first + i)) continue;
        if (some[i] == kNone) {
          unfound.Push(static_cast<Id>(share.numbers.size() + kept_count));
        } else {
          std::atomic_ref(is_passed_on_[key]).store(1, std::memory_order_relaxed);
        }
        kept[kept_count++] = i;
      }
      return kept_count;
    });
    const std::lock_guard lock(mutex_);
    for (const Id row : unfound)
      HashRows(key_encoder.layout(), (*share.kept[0])[row], 1, unfound_.Extend(1));
  }

  // Whether each row of a block equals its key's latest, which is earlier and has no repair over
  // it.
  void FindRepeats(const Timelines& timelines, std::span<const Id> keys,
                   std::span<BlockEncoder> block, bool* repeats) const {
    const int count = static_cast<int>(keys.size());
    std::array<Id, kBlockRows> storage;
    const std::span<Id> rows(storage.data(), keys.size());
    std::array<Tick, kBlockRows> times;
    std::array<Id, kBlockRows> repairs;
    timelines.overlay.heads.Gather(keys, kNone, repairs.data());
    timelines.log.heads.Gather(keys, kNone, rows.data());
    timelines.log.time.Gather<Tick>(rows, kBeforeAll, times.data());
    timelines.log.row.Gather<Id>(rows, kAbsent, rows.data());
    for (int i = 0; i < count; ++i)
      repeats[i] = (rows[i] != kAbsent) & (times[i] < at_.time) & (repairs[i] == kNone);
    for (int f = 0; f < timelines.values.families(); ++f) {
      const RowStore& store = *timelines.values.family(f);
      std::array<Id, kBlockRows> parts;
      std::ranges::copy(rows, parts.begin());
      timelines.values.Parts({parts.data(), rows.size()}, f);
      std::array<const uint8_t*, kBlockRows> latest;
      store.Fetch({parts.data(), keys.size()}, latest.data());
      for (int i = 0; i < count; ++i) repeats[i] &= store.layout().Equal(block[f][i], latest[i]);
    }
  }

  // Settles a key by the row of this number, unless another row has.
  bool Claim(Id key, int64_t number) {
    int32_t none = kNone;
    return number <= kMostIds && std::atomic_ref(settled_[key])
                                     .compare_exchange_strong(none, static_cast<int32_t>(number),
                                                              std::memory_order_relaxed);
  }

  // A key that was not in its row's stretch may be elsewhere in the table.
  void LookForUnfound() {
    const std::vector<Chosen> found = view_.Candidates(std::exchange(unfound_, {}), 0, 1);
    for (const Id key : found[0].keys) is_passed_on_[key] = 1;
  }

  void PassOnRepeated(PassOn pass_on) override {
    whole_.reset();
    LookForUnfound();
    PassOnWhere([&](Id key) { return is_passed_on_[key] != 0; }, pass_on);
  }

  template <typename Test>
  void PassOnWhere(const Test& test, PassOn pass_on) {
    const Buffer<Id> keys = KeysWhere([&](Id key) { return settled_[key] != kNone && test(key); });
    PassOnStored(view_, keys, [&](Id key) { return std::exchange(settled_[key], kNone); }, pass_on);
  }

  template <typename Test>
  Buffer<Id> KeysWhere(const Test& test) const {
    Buffer<Id> keys;
    for (Id key = 0; key < settled_.size(); ++key) {
      if (test(key)) keys.Push(key);
    }
    return keys;
  }

  const View& view_ = setting_.view;
  const Id keys_ = view_.KeysIn(0);
  std::optional<Stretch> whole_;  // for rows that are in no order
  // By key: the number of the row that settled it, or kNone; and whether a row that was passed on
  // may have it.
  Buffer<int32_t> settled_;
  Buffer<uint8_t> is_passed_on_;
  std::mutex mutex_;
  Buffer<uint64_t> unfound_;  // the hashes of keys that are still to be looked for
};

}  // namespace

std::unique_ptr<Sieve> MakeUnchangedSieve(Sieve::Setting setting) {
  return std::make_unique<UnchangedSieve>(std::move(setting));
}

}  // namespace zipper::internal
