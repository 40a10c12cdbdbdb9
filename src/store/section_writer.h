// Writes sections, and gathers them into layers.
#ifndef ZIPPER_STORE_SECTION_WRITER_H_
#define ZIPPER_STORE_SECTION_WRITER_H_

#include <map>
#include <mutex>

#include "io/row_codec.h"
#include "store/contents.h"
#include "store/manifest.h"

namespace zipper::internal {

// Threads add pieces at once. Each has a `place`, which puts the pieces in the order of their keys.
class SectionWriter {
 public:
  SectionWriter(NewFile& file, const Definition& table, Effort effort);

  void AddKeys(int64_t place, RowAddresses keys);
  void AddEntries(int64_t place, const EntryRows& rows);
  // Has Finish() list the keys that share their hash with another, and so may be one key.
  void ListAlikeIn(Buffer<Id>& keys) { alike_ = &keys; }
  Section Finish();

 private:
  struct Keys {
    std::vector<KeyBlock> blocks;
    Buffer<uint32_t> hashes;
  };

  // Returns how many of the entries from `first` on it took.
  int64_t PutValues(const EntryRows& rows, int64_t first, Encoder& out, int64_t& plain_bytes) const;

  NewFile& file_;
  const Definition& table_;
  Effort effort_;
  RowLayout key_layout_;
  std::vector<RowLayout> layouts_;  // by family
  std::mutex mutex_;
  std::map<int64_t, Keys> keys_;
  std::map<int64_t, std::vector<EntryBlock>> entries_;
  Section section_;
  Buffer<Id>* alike_ = nullptr;
};

// A live layer and archive layers in the making, each in a file of its own.
class NewLayers {
 public:
  // Their files are named for the manifest that will list them.
  NewLayers(std::string directory, const Manifest& manifest, const Definition& table,
            int64_t first_commit);

  // Threads may ask at once.
  SectionWriter& Writer(int bucket, std::optional<Month> month = {});
  // Ends the sections that were begun. No bucket may be begun twice.
  void FinishSections();

  // The archives in order, then the live layer, leaving out any that is empty.
  std::vector<Layer> layers() const;
  Section LiveSection(int bucket) const;
  void Sync();
  void Keep();

 private:
  struct Draft {
    std::unique_ptr<NewFile> file;
    Layer layer;
    std::map<int, SectionWriter> writers;
  };

  std::string directory_;
  int64_t generation_;
  int buckets_;
  const Definition& table_;
  int64_t first_commit_;
  std::mutex mutex_;
  std::map<Month, Draft> drafts_;  // the live layer's is the greatest
};

// A new name for a file that the next manifest may list.
std::string NewDataPath(const std::string& directory, int64_t generation,
                        std::string_view prefix = {});

}  // namespace zipper::internal

#endif  // ZIPPER_STORE_SECTION_WRITER_H_
