#pragma once

// The lunar lander's sizes, in metres, and the places in its state. The physics and the drawing
// share them, and only the physics needs Box2D.

#include <array>

namespace tapewalk::lander {

inline constexpr double pixel = 1.0 / 30;  // Gymnasium gives lengths in pixels.
inline constexpr double width = 600 * pixel, height = 400 * pixel;
inline constexpr double pad_height = height / 4;
inline constexpr int terrain_points = 11;  // Evenly spaced, with the pad between 4 and 6.

// The hull's corners, in pixels from its origin.
inline constexpr std::array<std::array<double, 2>, 6> hull_corners{
    {{-14, 17}, {-17, 0}, {-17, -10}, {17, -10}, {17, 0}, {14, 17}}};

// A leg is a box that swings about the hull's origin, this far to the side of it and below it.
inline constexpr double leg_away = 20 * pixel, leg_down = 18 * pixel;
inline constexpr double leg_half_width = 2 * pixel, leg_half_length = 8 * pixel;

// Leg 0 is on the right.
inline constexpr std::array<int, 2> leg_signs{-1, 1};

enum Place {
  // The observation. x is -1 and 1 at the edges, and y is 0 on the pad.
  x,
  y,
  speed_x,
  speed_y,
  angle,
  spin,
  leg_contacts,
  observation_size = leg_contacts + 2,

  // For the drawing.
  leg_angles = observation_size,
  main_power = leg_angles + 2,
  side_power,  // Negative for the left engine.
  terrain,
  state_size = terrain + terrain_points,
};

}  // namespace tapewalk::lander
