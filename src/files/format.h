// File formats, their names, and the options that describe a file.
#ifndef ZIPPER_FILES_FORMAT_H_
#define ZIPPER_FILES_FORMAT_H_

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace zipper::files {

// Below this, starting threads for a batch's columns costs more than they save.
inline constexpr int64_t kThreadedRows = 8192;

enum class Format { kCsv, kTsv, kHive, kJsonLines, kParquet, kOrc, kArrow, kArrowStream };
enum class Compression { kNone, kGzip, kZstd, kSnappy };

// What is not set follows from the file.
struct FileOptions {
  std::optional<Format> format = {};
  std::optional<std::string> delimiter = {};
  std::optional<std::string> quote = {};  // one character, or empty for none
  std::optional<std::string> escape = {};
  std::optional<std::string> null = {};
  std::string encoding = {};  // empty for UTF-8

  // For reading.
  std::vector<std::string> names = {};
  int64_t skip_lines = 0;
  std::optional<bool> pad_short_rows = {};

  // For writing.
  std::optional<Compression> compression = {};
  bool spreadsheet = false;
};

// How delimited text is spelled.
struct Dialect {
  Dialect(Format format, const FileOptions& options);

  std::string delimiter;
  std::optional<char> quote;
  std::optional<char> escape;
  // As in Hive. In quoted CSV, as in Spark's, it escapes only a quote or itself, inside quotes.
  bool escapes_anything;
  std::string null;     // when not in quotes
  bool spaced = false;  // a space after a delimiter belongs to it
};

bool IsText(Format format);
// As messages name it: "Hive text".
std::string_view Describe(Format format);
std::optional<Format> FormatNamed(std::string_view name);
// By the extension, or the one before a compression's.
std::optional<Format> FormatOfPath(std::string_view path);
Compression CompressionOfPath(std::string_view path);
// ".parquet", or ".csv.gz" for compressed text.
std::string Extension(Format format, Compression compression);

}  // namespace zipper::files

#endif  // ZIPPER_FILES_FORMAT_H_
