#include "envs/images.hpp"

#include "tests/gymnasium/fixture.hpp"

namespace tapewalk {
namespace {

Choices showing(const std::string& shape, const std::string& pixels) {
  return {{"sees", "Box(0, 255, " + shape + ", np.uint8)"}, {"shows", pixels}};
}

TEST_F(Gym, ByteImagesGetTheirChannelsFirstAndAreScaled) {
  const Environment& environment =
      told(showing("(1, 2, 3)", "np.uint8([[[255, 0, 51], [102, 204, 51 * (t % 5)]]])"));
  EXPECT_TRUE(environment.spec().is_byte_image);
  EXPECT_THAT(environment.spec().observation_shape, ElementsAre(3, 1, 2));
  EXPECT_THAT(Simulation(environment, Random(0)).observation(), are_near({1, 0.4, 0, 0.8, 0.2, 0}));

  const Environment& framed = environment.with_frames(2);
  EXPECT_THAT(framed.spec().observation_shape, ElementsAre(6, 1, 2));
  EXPECT_THAT(echo(framed, {0}), are_near({1, 0.4, 0, 0.8, 0.2, 0, 1, 0.4, 0, 0.8, 0.2, 0.2}));

  const Environment& raw = environment.with_options({{"image_layout", "Raw"}});
  EXPECT_FALSE(raw.spec().is_byte_image);
  EXPECT_THAT(raw.with_frames(2).spec().observation_shape, ElementsAre(2, 2, 3));
  EXPECT_THAT(echo(raw, {0}), ElementsAre(255, 0, 51, 102, 204, 51));
}

TEST_F(Gym, EveryByteOfAGreyImageArrivesExactly) {
  const Environment& grey = told(showing("(16, 16)", "np.arange(256).reshape(16, 16)"));
  EXPECT_THAT(grey.with_frames(4).spec().observation_shape, ElementsAre(4, 16, 16));
  const std::vector<Real> image = echo(grey, {0});
  for (int k = 0; k < 256; ++k) EXPECT_EQ(image[k], Real(k) / 255);
  EXPECT_EQ(check_env(grey.with_frames(2), 10).message(), "ok");
}

TEST_F(Gym, AnImageThatIsNotOfBytesIsRefused) {
  Simulation simulation(told(showing("(2, 2)", "np.full((2, 2), 0.5 if t == 5 else 1)")),
                        Random(0));
  EXPECT_THAT(error_of([&] { play(simulation); }), HasSubstr("but one has 0.5"));
  EXPECT_THAT(error_of([&] { told({{"image_layout", "hwc"}}); }), HasSubstr("has no effect"));
}

TEST(Images, TheShapeSuggestsALayoutAndTheOptionDecides) {
  const auto shape_of = [](const std::vector<int>& given, const Choices& options = {}) {
    EnvironmentSpec spec{
        .name = "Toy", .actions = {}, .observation_shape = given, .options = options};
    declare_image(spec);
    return spec.observation_shape;
  };
  for (const std::vector<int>& first :
       {std::vector{3, 84, 84}, {1, 210, 160}, {12, 8, 8}, {4, 10, 10}, {7, 7, 7}, {3, 3, 5}}) {
    const std::vector<int> last{first[1], first[2], first[0]};
    EXPECT_EQ(shape_of(last), first);
    EXPECT_EQ(shape_of(first, {{"image_layout", "chw"}}), first);
    EXPECT_EQ(shape_of(first) == first, first[2] != 5);  // {3, 3, 5} is 3 x 3 with 5 channels.
  }
  EXPECT_THAT(error_of([&] { shape_of({8, 8}, {{"image_layout", "chw"}}); }), HasSubstr("give hw"));
}

}  // namespace
}  // namespace tapewalk
