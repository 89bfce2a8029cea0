#include "nn/nn.hpp"
#include "tests/support.hpp"

namespace tapewalk {
namespace {

std::string file_of(const std::string& header, int data_bytes) {
  const std::uint64_t length = header.size();
  return std::string(reinterpret_cast<const char*>(&length), 8) + header +
         std::string(data_bytes, '\0');
}

TEST(Weights, SurviveARoundTrip) {
  const ScratchFolder folder;
  Random random(0);
  Sequential saved = mlp({3, 5, 2}, Activation::relu, random);
  Sequential loaded = mlp({3, 5, 2}, Activation::relu, random);
  save(saved, folder / "weights");
  load(loaded, folder / "weights");
  for (int i = 0; i < 4; ++i) EXPECT_EQ(loaded.state()[i].value(), saved.state()[i].value());
  EXPECT_EQ(saved.state()[2].name, "2.weight");
}

TEST(Weights, LoadFromEveryNumberFormat) {
  for (const std::string format : {"float16", "bfloat16", "float64"}) {
    Random random(0);
    Linear layer(3, 2, random);
    load(layer, test_data("pytorch/" + format + ".safetensors"));
    EXPECT_THAT(layer.weight.value(), ElementsAre(1.5, -2, 0x1p-20, 0, 256, -0.375));
    EXPECT_THAT(layer.bias.value(), ElementsAre(infinity, -1));
  }
}

TEST(Weights, TheHeaderIsPaddedWithSpaces) {
  TensorFile file;
  file.tensors["a"] = {"F32", {}, std::string(4, '\0')};
  EXPECT_EQ(file.serialize(),
            file_of(R"({"a":{"data_offsets":[0,4],"dtype":"F32","shape":[]}}   )", 4));
}

TEST(Weights, ScalarsEmptyTensorsAndEmptyMetadataLoad) {
  const TensorFile file = TensorFile::parse(
      file_of(R"({"__metadata__":{},"a":{"dtype":"F32","shape":[],"data_offsets":[0,4]},)"
              R"("b":{"dtype":"F32","shape":[0],"data_offsets":[0,0]}})",
              4));
  EXPECT_EQ(file.tensors.at("a").to_tensor(), Tensor::zeros({}));
  EXPECT_EQ(file.tensors.at("b").to_tensor(), Tensor());
}

TEST(Weights, ABadFileLeavesTheModelAlone) {
  const ScratchFolder folder;
  Random random(0);
  Linear layer(1, 1, random);
  const std::string before = state_dict(layer).serialize();
  const auto problem_with = [&](const std::string& bytes) {
    write_file(folder / "bad", bytes);
    std::string problem = error_of([&] { load(layer, folder / "bad"); });
    EXPECT_EQ(state_dict(layer).serialize(), before);
    return problem;
  };
  const std::string weight = R"({"weight":{"dtype":"F32","shape":[1,1],"data_offsets":[0,4]},)";
  const auto with = [&](const std::string& name, const std::string& dtype, const std::string& shape,
                        const std::string& offsets) {
    return file_of(fmt::format(R"({}"{}":{{"dtype":"{}","shape":{},"data_offsets":{}}}}})", weight,
                               name, dtype, shape, offsets),
                   8);
  };
  for (std::size_t size = 0; size < before.size(); ++size) {
    EXPECT_THAT(problem_with(before.substr(0, size)), HasSubstr("cut off"));
  }
  EXPECT_THAT(problem_with(before + "x"), HasSubstr("follow the last tensor"));
  EXPECT_THAT(problem_with(with("weight", "F32", "[1]", "[4,8]")), HasSubstr("\"weight\" twice"));
  EXPECT_THAT(problem_with(with("bias", "F32", "[2]", "[4,8]")), HasSubstr("offsets disagree"));
  EXPECT_THAT(problem_with(with("bias", "F32", "[1]", "[0,4]")), HasSubstr("overlap"));
  EXPECT_THAT(problem_with(with("bias", "F32", "[-1]", "[4,8]")), HasSubstr("whole numbers"));
  EXPECT_THAT(problem_with(with("bias", "C64", "[1]", "[4,8]")), HasSubstr("C64"));
  EXPECT_THAT(problem_with(with("bias", "F32", "[]", "[4,8]")),
              HasSubstr("bias is [] in the file, but [1]"));
  EXPECT_THAT(problem_with(with("other", "F32", "[1]", "[4,8]")),
              AllOf(HasSubstr("bias is missing"), HasSubstr("other is not in the model")));
}

}  // namespace
}  // namespace tapewalk
