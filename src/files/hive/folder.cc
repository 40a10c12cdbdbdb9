#include "files/hive/folder.h"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <set>

#include "files/error.h"
#include "files/output_file.h"
#include "files/parts.h"

namespace zipper::files {
namespace {

namespace fs = std::filesystem;

constexpr char kManifestName[] = "_zipper_manifest";
constexpr char kManifestTitle[] = "zipper export 1";

}  // namespace

ExportFolder::ExportFolder(const std::string& path)
    : path_(path), staging_(path_ / "_zipper_staging") {
  fs::create_directories(path_);
  lock_ = open(path.c_str(), O_RDONLY | O_DIRECTORY);
  if (lock_ < 0) RefuseErrno("open", path);
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0)
    Refuse("another export is writing to {}", Printable(path));
  before_ = ReadManifest(path_);
  fs::remove_all(staging_);  // what a killed export left
  fs::create_directory(staging_);
}

ExportFolder::~ExportFolder() {
  std::error_code ignored;
  fs::remove_all(staging_, ignored);
  close(lock_);
}

ExportFolder::Manifest ExportFolder::ReadManifest(const fs::path& folder) {
  Manifest manifest;
  const fs::path path = folder / kManifestName;
  if (!fs::exists(path)) return manifest;
  std::ifstream file(path);
  std::string name;
  bool sound = std::getline(file, name) && name == kManifestTitle;
  for (Entry entry; sound && file >> entry.fingerprint >> entry.bytes >> name;) {
    // It says what may be deleted, so it must not reach outside the folder.
    const fs::path relative(name);
    sound = relative.is_relative() && !std::ranges::contains(relative, fs::path(".."));
    manifest[name] = entry;
  }
  if (!sound || !file.eof())
    Refuse("{} is damaged: export to an empty folder", Printable(path.native()));
  return manifest;
}

void ExportFolder::WriteManifest(const Manifest& manifest) const {
  std::string text = fmt::format("{}\n", kManifestTitle);
  for (const auto& [name, entry] : manifest) {
    text += fmt::format("{} {} {}\n", entry.fingerprint, entry.bytes, name);
  }
  OutputFile file(path_ / kManifestName);
  file.Write(text);
  file.Commit();
  SyncFolder(path_);
}

bool ExportFolder::Keep(const std::string& partition, uint64_t fingerprint) {
  Manifest files;
  for (auto file = before_.lower_bound(partition + "/");
       file != before_.end() && file->first.starts_with(partition + "/"); ++file) {
    std::error_code missing;
    if (file->second.fingerprint != fingerprint ||
        fs::file_size(path_ / file->first, missing) != file->second.bytes) {
      return false;
    }
    files.insert(*file);
  }
  after_.insert(files.begin(), files.end());
  return !files.empty();
}

std::string ExportFolder::Stage(const std::string& name, uint64_t fingerprint) {
  if (!before_.contains(name) && fs::exists(fs::symlink_status(path_ / name))) {
    Refuse("{} is in the way, and zipper did not write it", Printable((path_ / name).native()));
  }
  after_[name].fingerprint = fingerprint;
  const fs::path staged = staging_ / fmt::format("_{}", staged_.size());
  return staged_[name] = staged;
}

int64_t ExportFolder::Publish() {
  // Should this be cut short, the next export must own, and not trust, every file in question.
  Manifest meanwhile = after_;
  for (const auto& [name, entry] : before_) meanwhile.try_emplace(name);
  for (const auto& [name, staged] : staged_) meanwhile[name] = {};
  WriteManifest(meanwhile);

  std::set<fs::path> touched;
  for (const auto& [name, staged] : staged_) {
    after_[name].bytes = fs::file_size(staged);
    fs::create_directories((path_ / name).parent_path());
    fs::rename(staged, path_ / name);
    for (fs::path up = name; !(up = up.parent_path()).empty();) touched.insert(up);
  }
  int64_t deleted = 0;
  for (const auto& [name, entry] : before_) {
    if (after_.contains(name)) continue;
    deleted += fs::remove(path_ / name) ? 1 : 0;
    for (fs::path up = name; !(up = up.parent_path()).empty();) {
      rmdir((path_ / up).c_str());  // fails unless it is empty
      touched.insert(up);
    }
  }
  for (const fs::path& folder : touched) {
    if (fs::exists(path_ / folder)) SyncFolder(path_ / folder);
  }
  WriteManifest(after_);
  return deleted;
}

std::vector<std::string> ExportFolder::Strangers() const {
  std::vector<std::string> names;
  for (fs::recursive_directory_iterator entry(path_), end; entry != end; ++entry) {
    const std::string name = entry->path().lexically_relative(path_);
    if (!IsDataFile(entry->path().filename().native())) {
      entry.disable_recursion_pending();
    } else if (!entry->is_directory() && !after_.contains(name)) {
      names.push_back(name);
    }
  }
  return names;
}

std::vector<std::string> ExportFolder::LevelsAt(const std::string& path) {
  const Manifest manifest = ReadManifest(path);
  std::set<std::string> names;
  for (const auto& [name, entry] : manifest) {
    for (const fs::path& folder : fs::path(name).parent_path()) {
      if (const auto level = Level::Parse(folder.native())) names.insert(level->name);
    }
  }
  return {names.begin(), names.end()};
}

}  // namespace zipper::files
