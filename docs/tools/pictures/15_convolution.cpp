#define main lesson_main
#include "apps/lessons/15_convolution.cpp"
#undef main
#include "docs/tools/picture.hpp"

using namespace tapewalk::pictures;

void draw_sliding() {
  const Tensor image = bar(), filter = edge_filter(), map = slide(image, filter);
  Picture picture(
      470,
      "A filter at three places over a bar: at its left edge, inside it, and at its right edge");
  const std::array captions{"On the left edge", "One step on: a flat area", "On the right edge"};
  const double side = 20;
  for (int panel = 0; panel < 3; ++panel) {
    const double top = 30 + 155 * panel, row = 2, column = 1 + panel;
    picture.heading(top - 14, captions[panel]);
    picture.cells({10, top}, image, {.side = side, .positive = grey});
    picture.box({10 + side * column, top + side * row, 2 * side, 2 * side}, {green, 3});
    picture.box(picture.cells({168, top + 40}, filter, {.side = side}), {green, 3});
    picture.text({188, top + 28}, "filter");
    picture.text({188, top + 102}, "multiply,\nand sum");
    picture.cells({250, top + 10}, map, {.side = side});
    picture.text({300, top}, "feature map");
    picture.box({250 + side * column, top + 10 + side * row, side, side}, {green, 3});
    picture.arrow({134, top + 60}, {164, top + 60}, {green});
    picture.arrow({212, top + 60}, {246, top + 60}, {green});
  }
  picture.save("15-sliding");
}

// One trained filter, on the same shape in two places and on another shape.
void draw_pooling() {
  Random random(0);
  Sequential network = convolutional(random);
  train(network, random);
  const Pictures shown(6, random);
  Tape tape;
  const Var maps = relu(network[0](tape.constant(shown.images)));
  const Tensor pooled = max(maps, {2, 3}).tensor();
  // The filter that best tells a plus from the two other shapes.
  const auto lead = [&](int f) { return pooled(0, f) - std::max(pooled(1, f), pooled(2, f)); };
  int filter = 0;
  for (int f = 1; f < 12; ++f) filter = lead(f) > lead(filter) ? f : filter;

  Picture picture(345,
                  "A learned filter lights up where a plus is. The map's maximum is about the same "
                  "wherever that is, and smaller for a cross");
  picture.text({55, 16}, "picture");
  picture.text({142, 16}, "learned filter");
  picture.text({236, 16}, "map, after ReLU");
  picture.text({326, 16}, "pooled");
  const Tensor weights({3, 3}, network.parameters()[0].parameter->value().row(filter));
  const Tensor chosen = slice(maps, 1, filter, filter + 1).tensor();
  double top = 32;
  for (const int n : {0, 3, 1}) {
    const Cells cells{.side = 9, .format = "", .largest = pooled(0, filter)};
    picture.cells({10, top}, Tensor({10, 10}, shown.images.row(n)), {9, "", 1.2, ink, paper});
    picture.cells({122, top + 24}, weights, {.side = 14, .format = ""});
    picture.cells({200, top + 9}, Tensor({8, 8}, chosen.row(n)), cells);
    picture.cells({310, top + 29}, Tensor::vector({pooled(n, filter)}),
                  {32, "{:.1f}", cells.largest});
    picture.text({111, top + 45}, "∗", {.size = 16});
    picture.arrow({170, top + 45}, {195, top + 45});
    picture.arrow({278, top + 45}, {305, top + 45});
    top += 104;
  }
  picture.save("15-pooling");
}

void draw_stride() {
  Tape tape;
  const Var image = tape.constant(Tensor::ones({1, 1, 5, 5}));
  const Var padded = pad_images(image, 1);
  const Var map = conv2d(padded, tape.constant(Tensor::ones({1, 1, 3, 3})),
                         tape.constant(Tensor::zeros({1})), 2);
  Picture picture(190,
                  "With a border of zeros and a stride of 2, a filter of 3 by 3 fits in three "
                  "places along a side of 5");
  picture.heading(16, "n = 5, k = 3, padding 1, stride 2");
  picture.cells({14, 36}, reshape(padded, {7, 7}).tensor(), {.side = 20, .positive = grey});
  picture.cells({240, 70}, reshape(map, {3, 3}).tensor(), {.side = 26, .largest = 1e9});
  const std::array colours{blue, orange, green};
  for (int i = 0; i < 3; ++i) {
    picture.box({14 + 40 * i, 34 + 2 * i, 60, 60}, {colours[i], 2.5});
    picture.box({241 + 26 * i, 71, 24, 24}, {colours[i], 2.5});
  }
  picture.arrow({162, 109}, {232, 109});
  picture.text({197, 88}, "a filter\nof ones");
  picture.save("15-stride");
}

void draw_channels() {
  const Bricks game;
  Simulation simulation(game, Random(0));
  simulation.step(1);
  const Tensor image({4, 10, 10}, simulation.observation());
  Picture picture(118, "The game's four channels: the paddle, the ball, its trail and the bricks");
  for (int i = 0; i < 4; ++i) {
    picture.text({48 + 88 * i, 14}, std::array{"paddle", "ball", "trail", "bricks"}[i]);
    picture.cells({8 + 88 * i, 28}, Tensor({10, 10}, image.row(i)), {.side = 8, .format = ""});
  }
  picture.save("15-channels");
}

int main() {
  draw_channels();
  draw_sliding();
  draw_pooling();
  draw_stride();
}
