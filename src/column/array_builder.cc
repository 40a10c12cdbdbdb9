#include "column/array_builder.h"

#include <bit>
#include <limits>

#include "column/nested.h"

namespace zipper::internal {
namespace {

template <size_t Bytes>
void Gather(std::span<const uint8_t* const> rows, int offset, uint8_t* out) {
#pragma GCC unroll 4
  for (const uint8_t* row : rows) {
    std::memcpy(out, row + offset, Bytes);
    out += Bytes;
  }
}

// Packs bytes that are 0 or 1 into bits, and returns how many are set.
int64_t PackBits(Buffer<uint8_t>& flags) {
  const int64_t padding = -flags.size() & 7;
  std::fill_n(flags.Extend(padding), padding, 0);
  Buffer<uint8_t> bits(flags.size() / 8);
  int64_t set = 0;
  for (int64_t i = 0; i < bits.size(); ++i) {
    const auto eight = Load<uint64_t>(&flags[8 * i]);
    bits[i] = static_cast<uint8_t>(eight * 0x0102040810204080 >> 56);
    set += static_cast<int64_t>(eight * 0x0101010101010101 >> 56);
  }
  flags = std::move(bits);
  return set;
}

}  // namespace

ArrayBuilder::ArrayBuilder(const ColumnType& type, int64_t expected_length)
    : type_(type), expected_length_(expected_length) {
  const bool has_values = type.kind != Kind::kList || type.extent != Extent::kFixed;
  // Some consumers refuse a null buffer even where it is empty.
  buffers_.values.Reserve(1 + (has_values ? expected_length + 1 : 0) * std::min(type.width, 32));
  buffers_.data.Reserve(1);
  if (type.extent == Extent::kOffsets) AppendOffset(buffers_.values, 0);
  for (const ColumnType& child : type.children) children_.emplace_back(child, expected_length);
}

uint8_t* ArrayBuilder::ExtendValidity(int64_t count) {
  Buffer<uint8_t>& validity = buffers_.validity;
  validity.Reserve(expected_length_ + 8);
  const int64_t skipped = length_ - validity.size();
  std::fill_n(validity.Extend(skipped), skipped, 1);
  return validity.Extend(count);
}

void ArrayBuilder::AppendOffset(Buffer<uint8_t>& to, int64_t offset) const {
  if (type_.width == 4 && offset > INT32_MAX) throw ArrayTooLarge();
  std::memcpy(to.Extend(type_.width), &offset, type_.width);
}

void ArrayBuilder::AppendCells(std::span<const uint8_t* const> rows, const Cell& cell,
                               bool has_nulls) {
  const int64_t count = std::ssize(rows);
  const bool is_plain_text = type_.IsBytes() && type_.extent == Extent::kOffsets;
  if (!is_plain_text &&
      (type_.InTextCell() || !std::has_single_bit(static_cast<unsigned>(cell.bytes)))) {
    for (const uint8_t* row : rows) {
      AppendValue(cell.IsNull(row) ? std::nullopt
                                   : std::optional(ValueBytes(type_, row + cell.offset)));
    }
    return;
  }
  if (has_nulls) {
    uint8_t* valid = ExtendValidity(count);
    const int byte = cell.null_byte;
    const uint8_t bit = cell.null_bit;
    for (const uint8_t* row : rows) *valid++ = static_cast<uint8_t>((row[byte] & bit) == 0);
  }
  length_ += count;
  if (is_plain_text) {
    return type_.width == 4 ? AppendTexts<int32_t>(rows, cell.offset)
                            : AppendTexts<int64_t>(rows, cell.offset);
  }
  uint8_t* out = buffers_.values.Extend(count * cell.bytes);
  switch (cell.bytes) {
    case 1:
      return Gather<1>(rows, cell.offset, out);
    case 2:
      return Gather<2>(rows, cell.offset, out);
    case 4:
      return Gather<4>(rows, cell.offset, out);
    case 8:
      return Gather<8>(rows, cell.offset, out);
    case 16:
      return Gather<16>(rows, cell.offset, out);
    default:
      return Gather<32>(rows, cell.offset, out);
  }
}

template <typename Offset>
void ArrayBuilder::AppendTexts(std::span<const uint8_t* const> rows, int offset) {
  Buffer<uint8_t>& data = buffers_.data;
  // Short values are copied as whole cells, each over the padding of the one before.
  const auto slack = static_cast<int64_t>(rows.size() * sizeof(TextCell));
  if (data.size() + slack > data.capacity()) {
    // Sized from a sample, since growing copies all and spare room is never used.
    int64_t sample = 0;
    for (const uint8_t* row : rows) sample += std::ssize(TextCell::View(row + offset));
    const int64_t guess =
        (data.size() + sample) / 8 * 9 * std::max(length_, expected_length_) / length_;
    data.Reserve(std::max(data.size(), std::min<int64_t>(guess, INT32_MAX)) + slack);
  }
  uint8_t* ends = buffers_.values.Extend(std::ssize(rows) * int64_t{sizeof(Offset)});
  uint8_t* bytes = data.data();
  int64_t size = data.size();
  for (const uint8_t* row : rows) {
    const auto text = Load<TextCell>(row + offset);
    if (text.is_long()) {
      const std::string_view value = TextCell::View(row + offset);
      if (size + std::ssize(value) + slack > std::numeric_limits<Offset>::max())
        throw ArrayTooLarge();
      data.Resize(size);
      data.Reserve(size + std::ssize(value) + slack);
      bytes = data.data();
      std::memcpy(bytes + size, value.data(), value.size());
      size += std::ssize(value);
    } else {
      Store(bytes + size, text);
      size += static_cast<int64_t>(text.high >> 56);
    }
    Store(ends, static_cast<Offset>(size));
    ends += sizeof(Offset);
  }
  if (size > std::numeric_limits<Offset>::max()) throw ArrayTooLarge();
  data.Resize(size);
}

void ArrayBuilder::AppendValue(std::optional<std::string_view> value) {
  if (!value) *ExtendValidity(1) = 0;
  ++length_;
  const std::string_view bytes = value.value_or("");
  if (type_.IsNested()) return AppendItems(value);
  if (type_.extent == Extent::kViews) return AppendView(bytes);
  if (type_.extent == Extent::kOffsets) {
    AppendOffset(buffers_.values, buffers_.data.size() + std::ssize(bytes));
    std::memcpy(buffers_.data.Extend(std::ssize(bytes)), bytes.data(), bytes.size());
    return;
  }
  uint8_t* out = buffers_.values.Extend(type_.width);
  value ? std::memcpy(out, bytes.data(), type_.width) : std::memset(out, 0, type_.width);
}

void ArrayBuilder::AppendPacked(const void* values, int64_t count) {
  buffers_.values.Append(
      {static_cast<const uint8_t*>(values), static_cast<size_t>(count * type_.width)});
  length_ += count;
}

void ArrayBuilder::AppendView(std::string_view bytes) {
  constexpr size_t kMostInView = 12;
  uint8_t* view = buffers_.values.Extend(16);
  std::memset(view, 0, 16);
  Store(view, static_cast<int32_t>(bytes.size()));
  std::memcpy(view + 4, bytes.data(), bytes.size() <= kMostInView ? bytes.size() : 4);
  if (bytes.size() <= kMostInView) return;
  if (buffers_.data.size() + std::ssize(bytes) > INT32_MAX) throw ArrayTooLarge();
  Store(view + 12, static_cast<int32_t>(buffers_.data.size()));
  std::memcpy(buffers_.data.Extend(std::ssize(bytes)), bytes.data(), bytes.size());
}

void ArrayBuilder::AppendItems(std::optional<std::string_view> run) {
  if (type_.kind == Kind::kStruct) {
    for (ArrayBuilder& field : children_)
      field.AppendValue(run ? TakeItem(field.type_, *run) : std::nullopt);
    return;
  }
  ArrayBuilder& items = children_[0];
  const int64_t first = items.length_;
  while (run && !run->empty()) items.AppendValue(TakeItem(items.type_, *run));
  if (type_.extent == Extent::kFixed) {
    while (items.length_ < first + type_.width) items.AppendValue(std::nullopt);
  } else if (type_.extent == Extent::kViews) {
    AppendOffset(buffers_.values, first);
    AppendOffset(buffers_.data, items.length_ - first);
  } else {
    AppendOffset(buffers_.values, items.length_);
  }
}

template <typename T>
Owned<ArrowArray> ArrayBuilder::Integers(const ColumnType& type,
                                         const std::shared_ptr<const Buffer<T>>& all, int64_t first,
                                         int64_t count) {
  constexpr T kNull = std::numeric_limits<T>::min();
  const T* values = all->data() + first;
  T nulls = 0;
  for (int64_t i = 0; i < count; ++i) nulls |= static_cast<T>(values[i] == kNull);
  if (nulls == 0 && first * sizeof(T) % 64 == 0) return MakeArray(count, 0, {nullptr, values}, all);
  ArrayBuilder builder(type, count);
  uint8_t* out = builder.buffers_.values.Extend(count * int64_t{sizeof(T)});
  uint8_t* valid = builder.ExtendValidity(count);
  for (int64_t i = 0; i < count; ++i) {
    valid[i] = static_cast<uint8_t>(values[i] != kNull);
    // Some consumers convert what lies under a null, and fail on an impossible time.
    Store<T>(out + i * sizeof(T), values[i] == kNull ? 0 : values[i]);
  }
  builder.length_ = count;
  return builder.Finish();
}

template Owned<ArrowArray> ArrayBuilder::Integers(const ColumnType&,
                                                  const std::shared_ptr<const Buffer<int32_t>>&,
                                                  int64_t, int64_t);
template Owned<ArrowArray> ArrayBuilder::Integers(const ColumnType&,
                                                  const std::shared_ptr<const Buffer<int64_t>>&,
                                                  int64_t, int64_t);

Owned<ArrowArray> ArrayBuilder::Finish() {
  if (type_.kind == Kind::kNull) return MakeArray(length_, length_, {}, nullptr);
  int64_t nulls = 0;
  if (!buffers_.validity.empty()) {
    ExtendValidity(0);
    nulls = length_ - PackBits(buffers_.validity);
  }
  if (type_.kind == Kind::kBool && length_ > 0) PackBits(buffers_.values);
  const auto memory = std::make_shared<Buffers>(std::move(buffers_));
  memory->data_size = memory->data.size();

  std::vector<const void*> buffers = {nulls > 0 ? memory->validity.data() : nullptr};
  if (!type_.IsNested() || type_.extent != Extent::kFixed) buffers.push_back(memory->values.data());
  if (type_.extent == Extent::kViews || (type_.IsBytes() && type_.extent == Extent::kOffsets)) {
    buffers.push_back(memory->data.data());
  }
  if (type_.IsBytes() && type_.extent == Extent::kViews) buffers.push_back(&memory->data_size);
  std::vector<Owned<ArrowArray>> children;
  children.reserve(children_.size());
  for (ArrayBuilder& child : children_) children.push_back(child.Finish());
  return MakeArray(length_, nulls, std::move(buffers), memory, std::move(children));
}

}  // namespace zipper::internal
