#include "files/md5.h"

#include <arrow/buffer.h>
#include <arrow/io/interfaces.h>
#include <openssl/evp.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "files/error.h"
#include "files/progress.h"

namespace zipper::files {
namespace {

constexpr size_t kHexDigits = 32;

struct Entry {
  std::string digest;
  std::string name;  // may be empty
};

bool IsDigest(std::string_view text) {
  return text.size() == kHexDigits && std::ranges::all_of(text, absl::ascii_isxdigit);
}

std::string DigestOf(const Part& part) {
  const std::unique_ptr<EVP_MD_CTX, void (*)(EVP_MD_CTX*)> state(EVP_MD_CTX_new(), EVP_MD_CTX_free);
  bool ok = state != nullptr && EVP_DigestInit_ex(state.get(), EVP_md5(), nullptr) == 1;
  const auto file = part.Open();
  constexpr int64_t kBlockBytes = 1 << 20;
  for (int64_t at = 0; ok && at < part.bytes; at += kBlockBytes) {
    Progress("checking", static_cast<double>(at) / static_cast<double>(part.bytes));
    const auto block = Take(file->ReadAt(at, kBlockBytes));
    ok = EVP_DigestUpdate(state.get(), block->data(), block->size()) == 1;
  }
  unsigned char digest[kHexDigits / 2];
  if (!ok || EVP_DigestFinal_ex(state.get(), digest, nullptr) != 1) {
    Refuse("OpenSSL does not offer MD5 on this system");
  }
  return absl::BytesToHexString({reinterpret_cast<const char*>(digest), sizeof(digest)});
}

std::vector<Entry> ReadEntries(const std::string& path) {
  RequireLocal(path);
  std::ifstream file(path);
  if (!file) RefuseErrno("read --md5, which is not 32 hex digits, as the file", path);
  std::vector<Entry> entries;
  for (std::string text; std::getline(file, text);) {
    std::string_view line = absl::StripAsciiWhitespace(absl::StripPrefix(text, "\xEF\xBB\xBF"));
    const size_t name_end = line.rfind(") = ");
    if (line.starts_with("MD5 (") && name_end != std::string_view::npos) {
      entries.push_back(
          {std::string(line.substr(name_end + 4)), std::string(line.substr(5, name_end - 5))});
    } else if (const std::string_view word = line.substr(0, line.find_first_of(" \t"));
               IsDigest(word)) {
      line = absl::StripPrefix(absl::StripAsciiWhitespace(line.substr(kHexDigits)), "*");
      entries.push_back({std::string(word), std::string(absl::StripPrefix(line, "./"))});
    }
  }
  if (entries.empty()) Refuse("{} holds no MD5 digest", Printable(path));
  return entries;
}

// The sender's paths are not ours, so the one that ends most like the part's is its entry.
const Entry* EntryFor(const Part& part, const std::vector<Entry>& entries) {
  const std::vector<std::string_view> ours = absl::StrSplit(part.path, '/');
  const Entry* best = nullptr;
  ptrdiff_t most = 0;
  for (const Entry& entry : entries) {
    const std::vector<std::string_view> theirs = absl::StrSplit(entry.name, '/');
    const ptrdiff_t shared =
        std::mismatch(ours.rbegin(), ours.rend(), theirs.rbegin(), theirs.rend()).first -
        ours.rbegin();
    if (shared > most) {
      most = shared;
      best = &entry;
    }
  }
  return best;
}

std::string_view Folder(std::string_view path) { return path.substr(0, path.rfind('/') + 1); }

}  // namespace

void CheckMd5(const std::vector<Part>& parts, const std::string& expected) {
  if (IsDigest(expected) && parts.size() > 1) {
    Misuse("--md5 has one digest for {} files: give a file that lists them", parts.size());
  }
  std::vector<Entry> entries = {{expected, ""}};
  if (!IsDigest(expected)) entries = ReadEntries(expected);
  std::set<const Entry*> used;
  std::set<std::string_view> whole_folders;
  for (const Part& part : parts) {
    const bool is_only = parts.size() == 1 && entries.size() == 1;
    const Entry* entry = is_only ? entries.data() : EntryFor(part, entries);
    if (entry == nullptr) {
      Refuse("{} has no digest for {}", Printable(expected), Printable(part.path));
    }
    used.insert(entry);
    if (part.in_folder) whole_folders.insert(Folder(entry->name));
    if (const std::string found = DigestOf(part); found != absl::AsciiStrToLower(entry->digest)) {
      Refuse("{} has the MD5 digest {}, not {}: it is damaged, cut off or another file",
             Printable(part.path), found, Printable(entry->digest));
    }
  }
  for (const Entry& entry : entries) {
    const std::string_view folder = Folder(entry.name);
    if (!used.contains(&entry) && whole_folders.contains(folder) &&
        IsDataFile(std::string_view(entry.name).substr(folder.size()))) {
      Refuse("{} lists {}, which is missing", Printable(expected), Printable(entry.name));
    }
  }
}

}  // namespace zipper::files
