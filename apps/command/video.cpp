#include "apps/command/video.hpp"

#include <csignal>
#include <cstdlib>
#include <utility>

#include "apps/run/config.hpp"
#include "base/text.hpp"

namespace tapewalk {

Video::Video(Path path, double frames_a_second)
    : path_(std::move(path)), frames_a_second_(frames_a_second) {
  with_context("the file's ending", [&] {
    index_of_name(path_.extension().string(), {".gif", ".mp4", ".webm", ".mov", ".mkv"});
  });
  require(!exists(symlink_status(path_)), "{} is there already, and is never overwritten",
          path_.string());
  require(is_directory(absolute(path_).parent_path()), "there is no folder {}",
          path_.parent_path().string());
  require(std::system("command -v ffmpeg >/dev/null") == 0,
          "it needs ffmpeg, which is not on the PATH. Install it with `sudo apt install ffmpeg` or "
          "`brew install ffmpeg`");
}

Video::~Video() {
  if (pipe_ != nullptr) pclose(pipe_);
  std::error_code ignored;
  if (!is_finished_) remove(path_, ignored);
}

// A GIF gets a palette made for it, and at most the 50 frames a second that browsers show. Most
// players of video need yuv420p, and that needs even sides.
void Video::start(const RgbImage& first) {
  std::signal(SIGPIPE, SIG_IGN);  // If ffmpeg ends early, a write fails in place of ending us.
  width_ = first.width;
  height_ = first.height;
  const std::string filters =
      folded(path_.extension().string()) == ".gif"
          ? fmt::format("fps={},split[a][b];[a]palettegen[p];[b][p]paletteuse",
                        std::min(frames_a_second_, 50.0))
          : fmt::format("fps={},pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p",
                        std::min(frames_a_second_, 60.0));
  const std::string command = shell_command(
      {"ffmpeg", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
       fmt::format("{}x{}", width_, height_), "-framerate", fmt::format("{}", frames_a_second_),
       "-i", "-", "-vf", filters, "-n", "file:" + path_.string()});
  pipe_ = popen(command.c_str(), "w");
  if (pipe_ == nullptr) give_up();
}

void Video::add(const RgbImage& image) {
  if (pipe_ == nullptr) start(image);
  require(image.width == width_ && image.height == height_,
          "the environment's frames change their size, which those of a video cannot");
  if (std::fwrite(image.rgb.data(), 1, image.rgb.size(), pipe_) != image.rgb.size()) give_up();
}

void Video::finish() {
  if (pclose(std::exchange(pipe_, nullptr)) != 0) give_up();
  is_finished_ = true;
}

void Video::give_up() const { throw Failure("ffmpeg could not write " + path_.string()); }

}  // namespace tapewalk
