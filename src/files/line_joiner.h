// Makes lines of text from columns. It works a column at a time, so that text which needs no quotes
// or escapes is checked in bulk, and a value that repeats the last is spelled once.
#ifndef ZIPPER_FILES_LINE_JOINER_H_
#define ZIPPER_FILES_LINE_JOINER_H_

#include <arrow/type_fwd.h>

#include <array>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "files/cell_text.h"

namespace zipper::files {

// Which text can be written as it is.
struct PlainText {
  // It has none of these bytes, nor any below a space.
  std::array<char, 3> marks;
  std::array<bool, 256> bad_starts = {};
  std::optional<std::string> null = {};  // and is not this
  bool is_quoted = false;                // it goes between double quotes
};

struct LineField {
  std::string before;
  std::shared_ptr<arrow::Array> column;
  CellWriter write;  // for any other value, or a null
};

std::shared_ptr<arrow::Buffer> JoinLines(std::span<const LineField> fields, const PlainText& plain,
                                         std::string_view line_end);

}  // namespace zipper::files

#endif  // ZIPPER_FILES_LINE_JOINER_H_
