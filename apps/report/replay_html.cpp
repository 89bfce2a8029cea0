// A replay as a player on a page, which replay.js brings to life.

#include <cmath>

#include "apps/report/chart.hpp"
#include "apps/report/replay.hpp"
#include "apps/report/table.hpp"

namespace tapewalk {
namespace {

// Frames are separated by ; and hold "return|values|stroke|stroke...". A stroke is
// "ink,width,path", or empty where it is the same as in the first frame.
std::string frames_data(const std::vector<Replay::Frame>& frames) {
  const std::vector<Stroke>& first = frames[0].picture;
  std::string data;
  const auto out = std::back_inserter(data);
  for (const Replay::Frame& frame : frames) {
    const bool is_first = data.empty();
    fmt::format_to(out, "{}{:.6g}|", is_first ? "" : ";", frame.total_reward);
    for (const double value : frame.values) fmt::format_to(out, "{:.4g} ", value);
    for (std::size_t i = 0; i < frame.picture.size(); ++i) {
      const Stroke& stroke = frame.picture[i];
      data += '|';
      if (!is_first && i < first.size() && stroke == first[i]) continue;
      fmt::format_to(out, "{},{},{}", static_cast<int>(stroke.ink), stroke.width,
                     path_data(stroke));
    }
  }
  return data;
}

// Six bits to a letter.
std::string base64(std::string_view bytes) {
  const char* letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text;
  unsigned bits = 0;
  int count = 0;
  for (const unsigned char byte : bytes) {
    bits = (bits & 63) << 8 | byte;
    for (count += 8; count >= 6; count -= 6) text += letters[bits >> (count - 6) & 63];
  }
  if (count > 0) text += letters[bits << (6 - count) & 63];
  return text.append((4 - text.size() % 4) % 4, '=');
}

std::string pictures_html(const std::vector<Replay::Frame>& frames) {
  std::string html;
  for (std::size_t step = 0; step < frames.size(); ++step) {
    const std::string& photo = frames[step].photo;
    if (photo.empty()) continue;
    html += fmt::format(R"(<img alt="" data-step="{}" src="data:image/{};base64,{}">)", step,
                        photo.starts_with("\x89PNG") ? "png" : "jpeg", base64(photo));
  }
  if (std::ranges::all_of(frames, [](const auto& frame) { return frame.picture.empty(); })) {
    return html;
  }
  return fmt::format(
      R"(<svg viewBox="0 0 {} {}" fill="none" stroke-linecap="round" stroke-linejoin="round" aria-hidden="true"></svg>)",
      picture_width, picture_height);
}

// `first` is the place of its first gauge among a frame's values.
std::string gauges_html(const Replay& replay, const Replay::Gauges& group, std::size_t first) {
  std::string html = fmt::format("<b>{}</b>", escaped(group.title));
  for (const Replay::Gauge& gauge : group.gauges) {
    double lowest = 0;
    double highest = 0;
    for (const Replay::Frame& frame : replay.frames) {
      lowest = std::min(lowest, frame.values[first]);
      highest = std::max(highest, frame.values[first]);
    }
    if (lowest < 0) {  // Then 0 is in the middle.
      highest = std::max(highest, -lowest);
      lowest = -highest;
    }
    html += fmt::format(
        R"(<span>{}</span><progress data-low="{:.4g}" data-high="{:.4g}"></progress><output></output>)",
        escaped(gauge.label), gauge.low > -1e30 ? gauge.low : lowest,
        gauge.high < 1e30 ? gauge.high : highest);
    ++first;
  }
  return html;
}

// It starts at a speed that makes the episode last a few seconds.
std::string speeds_html(std::size_t steps) {
  const int chosen = steps < 30 ? 3 : steps < 90 ? 10 : 30;
  std::string html;
  for (const int speed : {1, 3, 10, 30, 100}) {
    html += fmt::format(R"(<option value="{}"{}>{} a second</option>)", speed,
                        speed == chosen ? " selected" : "", counted(speed, "step"));
  }
  return html;
}

}  // namespace

std::string path_data(const Stroke& stroke) {
  std::string path;
  for (const Point& point : stroke.points) {
    fmt::format_to(std::back_inserter(path), "{}{} {}", path.empty() ? 'M' : 'L',
                   std::lround(point.x), std::lround(picture_height - point.y));
  }
  return stroke.points.size() == 1 ? path + "h0.01" : path;
}

std::string to_svg(const Stroke& stroke, const std::string& inside) {
  return fmt::format(
      R"(<path class="c{}" color="{}" stroke="currentColor" fill="none" stroke-width="{}" )"
      R"(stroke-linecap="round" stroke-linejoin="round" d="{}">{}</path>)",
      static_cast<int>(stroke.ink), palette(stroke.ink), stroke.width, path_data(stroke), inside);
}

std::string Replay::to_html(const std::string& title) const {
  const std::size_t steps = frames.size() - 1;
  return fmt::format(
      R"(<figure class="replay" data-frames="{}"><figcaption>{}</figcaption>{})"
      R"(<div class="controls"><input type="range" aria-label="step" max="{}" value="0">)"
      R"(<button>Play</button><select aria-label="speed">{}</select><output></output></div>)"
      R"(<p class="ending">{}</p><div class="gauges">{}{}</div></figure>)"
      "\n",
      frames_data(frames), escaped(title), pictures_html(frames), steps, speeds_html(steps),
      escaped(ending), gauges_html(*this, actions, 0),
      gauges_html(*this, observation, actions.gauges.size()));
}

}  // namespace tapewalk
