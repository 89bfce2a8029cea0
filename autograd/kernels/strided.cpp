#include "autograd/kernels/strided.hpp"

#include "autograd/kernels/loops.hpp"
#include "base/aligned.hpp"

namespace tapewalk::kernels {
namespace {

constexpr int buffer_size = 6144;

// These two move a matrix of x's numbers to a buffer, and back. Where x repeats a number along each
// row, the buffer's rows lie together.
void read(const Strided& x, Rows<Real> from, int rows, int columns, Rows<Real> to) {
  if (x.axes[0].step == 1) return copy_rows(from, rows, columns, to);
  fill_rows(from, rows, columns, to.data);
}

void write(const Strided& x, Rows<Real> to, int rows, int columns, Rows<Real> from) {
  std::array<Real, buffer_size> sums;
  const In all(from.data, rows * columns);
  if (x.axes[0].step == 0) {
    sum(all, {rows, columns, 1}, sums);
    add_rows({sums.data(), 1}, rows, 1, to);
  } else if (rows > 1 && to.step == 0 && from.step == columns) {
    sum(all, {1, rows, columns}, sums);
    add_rows({sums.data(), 0}, 1, columns, to);
  } else {
    (x.has_repeats() ? add_rows : copy_rows)(from, rows, columns, to);
  }
}

// Reads or writes `count` elements of x, from `first` on, a box at a time. A box is whole along all
// its axes but the outermost, and the longest of them gives the rows of its matrices.
void move_elements(decltype(read)* move, const Strided& x, int first, int count, Real* buffer) {
  for (const int end = first + count; first < end;) {
    int size = 1, rows = 1, row_step = 0, buffer_step = 0, columns = 0;
    bool is_whole = true;
    for (int axis = 0; is_whole && axis < x.rank && size <= end - first; ++axis) {
      const auto [whole, step] = x.axes[axis];
      const int length = std::min(whole - first / size % whole, (end - first) / size);
      if (axis == 0) buffer_step = columns = length;
      if (axis == 1 || (axis > 1 && length > rows && x.axes[0].step == 1)) {
        rows = length, row_step = step, buffer_step = size;
      }
      size *= length;
      is_whole = length == whole;
    }
    for (int outer = 0; outer < size; outer += rows * buffer_step) {
      for (int at = outer; at < outer + buffer_step; at += columns) {
        move(x, {x.address_of(first + at), row_step}, rows, columns, {buffer + at, buffer_step});
      }
    }
    first += size;
    buffer += size;
  }
}

// Takes every operand as rows of `columns` numbers, and uses those with gaps in place if it may.
void in_blocks(std::span<const Strided> operands, int inputs, int columns, bool takes_gaps,
               const BlockLoop& loop) {
  const auto has_rows = [=](const Strided& x) {
    return x.rank == 2 && x.axes[0].length == columns;
  };
  const int count = std::ssize(operands), rows = operands[0].size / columns;
  std::array<int, most_operands> buffer_of;  // -1 for one that is used in place.
  int buffers = 0;
  bool has_sums = false, has_gaps = false, are_one_row = true;
  for (int k = 0; k < count; ++k) {
    const Strided& x = operands[k];
    const bool is_sum = k >= inputs && x.is_sum();
    const bool keeps_gaps = takes_gaps && has_rows(x) && x.axes[0].step == 1 && !is_sum;
    buffer_of[k] = x.is_contiguous() || keeps_gaps ? -1 : buffers++;
    has_sums |= is_sum;
    has_gaps |= keeps_gaps;
    are_one_row &= buffer_of[k] < 0 || x.rank == 1 || (has_rows(x) && x.axes[1].step == 0);
  }
  const int room = buffer_size / std::max(1, buffers) / 16 * 16;
  are_one_row &= has_gaps;  // The loop then goes row by row, and meets the same row of each buffer.
  const int height = are_one_row && has_sums ? 256 : std::max(1, room / columns);
  const int blocks = (rows + height - 1) / height;

  const auto work = [&](int top, int bottom, int from, int to) {
    alignas(cache_line) std::array<Real, buffer_size> buffer;
    std::array<Rows<Real>, most_operands> at;
    for (int row = top; row < bottom; row += height) {
      for (int left = from; left < to; left += room) {
        const int tall = std::min(height, bottom - row), wide = std::min(room, to - left);
        const int held = are_one_row ? 1 : tall;
        const auto block_of = [&](const Strided& x) -> Rows<Real> {
          const std::ptrdiff_t step = x.rank == 1 ? columns * x.axes[0].step : x.axes[1].step;
          return {x.data + row * step + left * x.axes[0].step, step};
        };
        const auto transfer = [&](decltype(read)* move, const Strided& x, Rows<Real> copy) {
          if (x.rank == 1) return move(x, {x.data, 0}, 1, held * wide, copy);
          if (has_rows(x)) return move(x, block_of(x), held, wide, copy);
          move_elements(move, x, row * columns + left, tall * wide, copy.data);
        };
        for (int k = 0; k < count; ++k) {
          const bool is_filled = operands[k].rank == 1 && (row > top || left > from);
          at[k] = buffer_of[k] < 0 ? block_of(operands[k])
                                   : Rows<Real>{&buffer[room * buffer_of[k]], held > 1 ? wide : 0};
          if (k >= inputs && operands[k].is_sum()) std::fill_n(at[k].data, held * wide, 0);
          if (k < inputs && buffer_of[k] >= 0 && !is_filled) transfer(read, operands[k], at[k]);
        }
        loop(at.data(), has_gaps ? tall : 1, has_gaps ? wide : tall * wide);
        for (int k = inputs; k < count; ++k) {
          if (buffer_of[k] >= 0 && operands[k].data) transfer(write, operands[k], at[k]);
        }
      }
    }
  };
  if (has_sums) return work(0, rows, 0, columns);
  if (rows == 1) {
    return split(columns, elements_per_thread,
                 [&](int first, int n) { work(0, 1, first, first + n); });
  }
  split(blocks, 16, [&](int first, int n) {
    work(first * height, std::min(rows, (first + n) * height), 0, columns);
  });
}

// The commonest case in a small network takes one call: arrays, and numbers that stand for arrays.
bool at_once(std::span<const Strided> operands, int inputs, const BlockLoop& loop) {
  const int size = operands[0].size, count = std::ssize(operands);
  if (size > buffer_size / 8 || count > 8) return false;
  alignas(cache_line) std::array<std::array<Real, buffer_size / 8>, 8> buffers;
  std::array<Rows<Real>, 8> at;
  for (int k = 0; k < count; ++k) {
    const Strided& x = operands[k];
    at[k] = {x.is_contiguous() ? x.data : buffers[k].data(), 0};
    if (x.is_contiguous() || x.data == nullptr) continue;
    if (x.rank > 1 || k >= inputs) return false;
    fill_rows({x.data, 0}, 1, size, at[k].data);
  }
  loop(at.data(), 1, size);
  return true;
}

void move_rows(decltype(copy_rows)* move, const Strided& from, const Strided& to) {
  if (from.size == 0) return;
  const int columns = (from.rank == 2 && to.rank == 1 ? from : to).axes[0].length;
  in_blocks(std::array{from, to}, 1, columns, true,
            [=](const Rows<Real>* at, int rows, int wide) { move(at[0], rows, wide, at[1]); });
}

}  // namespace

bool Strided::has_repeats() const {
  return std::any_of(axes.begin(), axes.begin() + rank, [](Axis axis) { return axis.step == 0; });
}

Real* Strided::address_of(int element) const {
  Real* address = data;
  for (int axis = 0; element > 0; element /= axes[axis++].length) {
    address += element % axes[axis].length * axes[axis].step;
  }
  return address;
}

// The end of a row, past a multiple of 8, is left to single numbers. It may be a sixteenth of it.
void for_each_block(std::span<const Strided> operands, int inputs, const BlockLoop& loop) {
  int columns = operands[0].size;
  if (columns == 0 || at_once(operands, inputs, loop)) return;
  for (const Strided& x : operands) {
    if (x.rank == 2) columns = std::min(columns, x.axes[0].length);
  }
  in_blocks(operands, inputs, columns, columns >= 16 && columns % 8 * 16 <= columns, loop);
}

// A transpose is taken whole: a few of its rows would use a few numbers of each cache line.
void copy(const Strided& from, const Strided& to) {
  const auto [rows, row_step] = from.axes[1];
  if (!to.is_contiguous()) return move_rows(copy_rows, from, to);
  if (from.rank == 1) return read(from, {from.data, 0}, 1, to.size, {to.data, 0});
  for (int axis = 2, inner = rows; axis < from.rank; inner *= from.axes[axis++].length) {
    const auto [columns, step] = from.axes[axis];
    if (step != 1 || from.axes[0].length != 1) continue;
    for (int outer = 0; outer < from.size; outer += inner * columns) {
      for (int at = outer; at < outer + inner; at += rows) {
        transpose({from.address_of(at), row_step}, rows, columns, {to.data + at, inner});
      }
    }
    return;
  }
  move_rows(copy_rows, from, to);
}

void add(const Strided& from, const Strided& to) { move_rows(add_rows, from, to); }

}  // namespace tapewalk::kernels
