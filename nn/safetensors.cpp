#include "nn/safetensors.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>
#include <set>

namespace tapewalk {
namespace {

using Json = nlohmann::json;

static_assert(std::endian::native == std::endian::little, "the format's numbers are little-endian");

constexpr std::uint64_t max_header_bytes = 4 << 20;
constexpr int max_tensors = 10'000;

std::uint64_t element_bytes(const std::string& dtype) {
  if (dtype == "BOOL" || dtype == "I8" || dtype == "U8") return 1;
  if (dtype == "F16" || dtype == "BF16" || dtype == "I16" || dtype == "U16") return 2;
  if (dtype == "F32" || dtype == "I32" || dtype == "U32") return 4;
  if (dtype == "F64" || dtype == "I64" || dtype == "U64") return 8;
  fail("dtype {} is not one of F16, BF16, F32, F64, BOOL, I8 to I64 and U8 to U64", dtype);
}

// A sign, 5 bits of exponent and 10 of fraction.
float from_half(std::uint16_t bits) {
  const int exponent = (bits >> 10) & 31;
  const int fraction = bits & 1023;
  float size = std::ldexp(static_cast<float>(fraction + 1024), exponent - 25);
  if (exponent == 0) size = std::ldexp(static_cast<float>(fraction), -24);
  if (exponent == 31) size = fraction == 0 ? INFINITY : NAN;
  return (bits >> 15) != 0 ? -size : size;
}

// The upper half of a float.
float from_bfloat(std::uint16_t bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }

template <class Stored, class Convert = std::identity>
Tensor converted(const StoredTensor& stored, Convert convert = {}) {
  Tensor tensor = Tensor::zeros(stored.shape);
  const char* bytes = stored.bytes.data();
  for (Real& value : tensor) {
    Stored element;
    std::memcpy(&element, bytes, sizeof element);
    value = static_cast<Real>(convert(element));
    bytes += sizeof element;
  }
  return tensor;
}

// A JSON parser would keep the last of two equal keys without a word, so watch them go by.
Json parse_header(std::string_view text) {
  std::set<std::string> names;
  std::set<std::string> fields;
  const auto watch = [&](int depth, Json::parse_event_t event, const Json& parsed) {
    const bool opens_object = event == Json::parse_event_t::object_start;
    require(depth <= (opens_object ? 1 : 3), "the header is nested too deeply");
    if (opens_object) fields.clear();
    if (event == Json::parse_event_t::key) {
      const auto key = parsed.get<std::string>();
      require((depth == 1 ? names : fields).insert(key).second, "the header has \"{}\" twice", key);
      require(names.size() <= max_tensors, "there are more than {} tensors", max_tensors);
    }
    return true;
  };
  require(text.starts_with('{'), "the header is not a JSON object");
  return Json::parse(text, watch);
}

std::vector<std::uint64_t> whole_numbers(const Json& entry, const char* key) {
  require(entry.contains(key) && entry[key].is_array() &&
              std::all_of(entry[key].begin(), entry[key].end(),
                          [](const Json& number) { return number.is_number_unsigned(); }),
          "\"{}\" must be a list of whole numbers", key);
  return entry[key].get<std::vector<std::uint64_t>>();
}

// Gives the tensor its dtype and shape. Returns where its bytes begin and end.
std::pair<std::uint64_t, std::uint64_t> read_entry(const Json& entry, std::uint64_t data_bytes,
                                                   StoredTensor& tensor) {
  tensor.dtype = entry.at("dtype").get<std::string>();
  for (const std::uint64_t length : whole_numbers(entry, "shape")) {
    require(length <= Shape::max_size, "an axis of {} is past the limit", length);
    tensor.shape.append(static_cast<int>(length));
  }
  const std::vector<std::uint64_t> offsets = whole_numbers(entry, "data_offsets");
  const std::uint64_t size = tensor.shape.size() * element_bytes(tensor.dtype);
  require(offsets.size() == 2 && offsets[0] <= offsets[1] && offsets[1] - offsets[0] == size,
          "its offsets disagree with its shape: {} {} takes {} bytes", tensor.dtype, tensor.shape,
          size);
  require(offsets[1] <= data_bytes, "the file is cut off before its end");
  return {offsets[0], offsets[1]};
}

}  // namespace

StoredTensor StoredTensor::of(const Tensor& tensor) {
  return {
      sizeof(Real) == 4 ? "F32" : "F64",
      tensor.shape(),
      {reinterpret_cast<const char*>(tensor.begin()), reinterpret_cast<const char*>(tensor.end())}};
}

Tensor StoredTensor::to_tensor() const {
  require(bytes.size() == shape.size() * element_bytes(dtype), "{} bytes do not make {} {}",
          bytes.size(), dtype, shape);
  if (dtype == "F32") return converted<float>(*this);
  if (dtype == "F64") return converted<double>(*this);
  if (dtype == "F16") return converted<std::uint16_t>(*this, from_half);
  if (dtype == "BF16") return converted<std::uint16_t>(*this, from_bfloat);
  if (dtype == "BOOL") return converted<std::uint8_t>(*this, [](int byte) { return byte != 0; });
  if (dtype == "U8") return converted<std::uint8_t>(*this);
  if (dtype == "I8") return converted<std::int8_t>(*this);
  if (dtype == "U16") return converted<std::uint16_t>(*this);
  if (dtype == "I16") return converted<std::int16_t>(*this);
  if (dtype == "U32") return converted<std::uint32_t>(*this);
  if (dtype == "I32") return converted<std::int32_t>(*this);
  if (dtype == "I64") return converted<std::int64_t>(*this);
  fail("dtype {} does not hold weights", dtype);
}

TensorFile TensorFile::parse(std::string_view bytes) {
  std::uint64_t header_bytes = 0;
  require(bytes.size() >= 8, "the file is cut off: it has only {} bytes", bytes.size());
  std::memcpy(&header_bytes, bytes.data(), 8);
  require(header_bytes <= max_header_bytes,
          "this is no safetensors file, or its header is past the limit of {} bytes",
          max_header_bytes);
  require(header_bytes <= bytes.size() - 8, "the file is cut off inside its header");
  const std::string_view data = bytes.substr(8 + header_bytes);

  TensorFile file;
  std::multimap<std::pair<std::uint64_t, std::uint64_t>, StoredTensor*> places;
  std::string part = "the header";
  try {
    const Json header = parse_header(bytes.substr(8, header_bytes));
    for (const auto& item : header.items()) {
      part = item.key();
      if (part != "__metadata__") {
        places.emplace(read_entry(item.value(), data.size(), file.tensors[part]),
                       &file.tensors[part]);
      } else if (!item.value().is_null()) {
        item.value().get_to(file.metadata);
      }
    }
  } catch (const Json::exception& problem) {
    fail("{} is malformed: {}", part, problem.what());
  } catch (const Error& problem) {
    fail("in {}: {}", part, problem.what());
  }

  std::uint64_t covered = 0;
  for (const auto& [place, tensor] : places) {
    require(place.first == covered, "the tensors overlap or leave a gap at byte {} of the data",
            covered);
    tensor->bytes = data.substr(covered, place.second - covered);
    covered = place.second;
  }
  require(covered == data.size(), "{} bytes follow the last tensor", data.size() - covered);
  return file;
}

std::vector<std::string_view> TensorFile::pieces(std::string& header) const {
  require(tensors.size() < max_tensors, "a file holds fewer than {} tensors", max_tensors);
  require(!tensors.contains("__metadata__"), "a tensor cannot be named __metadata__");

  // Wider elements go first, so that every tensor starts on a multiple of its element's size.
  Json entries = Json::object();
  if (!metadata.empty()) entries["__metadata__"] = metadata;
  std::vector<std::string_view> all(1);
  std::size_t offset = 0;
  for (const std::uint64_t width : {8, 4, 2, 1}) {
    for (const auto& [name, tensor] : tensors) {
      if (element_bytes(tensor.dtype) != width) continue;
      std::vector<int> shape(tensor.shape.rank());
      for (int axis = 0; axis < tensor.shape.rank(); ++axis) shape[axis] = tensor.shape[axis];
      const std::size_t first = offset;
      for (const std::string_view piece : tensor.pieces()) offset += all.emplace_back(piece).size();
      entries[name] = {
          {"dtype", tensor.dtype}, {"shape", shape}, {"data_offsets", {first, offset}}};
    }
  }
  std::string text = entries.dump(-1, ' ', false, Json::error_handler_t::replace);
  text.resize((text.size() + 7) / 8 * 8, ' ');
  const std::uint64_t header_bytes = text.size();
  require(header_bytes <= max_header_bytes, "the header is past the limit of {} bytes",
          max_header_bytes);

  all[0] = header = std::string(reinterpret_cast<const char*>(&header_bytes), 8) + text;
  return all;
}

std::string TensorFile::serialize() const {
  std::string header, bytes;
  for (const std::string_view piece : pieces(header)) bytes += piece;
  return bytes;
}

}  // namespace tapewalk
