#include <cmath>
#include <csignal>
#include <cstdlib>
#include <thread>

#include "apps/command/commands.hpp"
#include "apps/command/terminal.hpp"
#include "apps/report/drawings.hpp"
#include "base/text.hpp"

namespace tapewalk {
namespace {

// A GIF or a video, by the file's ending, which ffmpeg makes from frames of one size.
class Video {
 public:
  Video(Path path, double frames_a_second)
      : path_(std::move(path)), frames_a_second_(frames_a_second) {
    with_context("the file's ending", [&] {
      index_of_name(path_.extension().string(), {".gif", ".mp4", ".webm", ".mov", ".mkv"});
    });
    require(!exists(symlink_status(path_)), "{} is there already, and is never overwritten",
            path_.string());
    require(is_directory(absolute(path_).parent_path()), "there is no folder {}",
            path_.parent_path().string());
    require(
        std::system("command -v ffmpeg >/dev/null") == 0,
        "it needs ffmpeg, which is not on the PATH. Install it with `sudo apt install ffmpeg` or "
        "`brew install ffmpeg`");
  }

  ~Video() {  // Removes a file that was not finished.
    pipe_.reset();
    std::error_code ignored;
    if (!is_finished_) remove(path_, ignored);
  }

  void add(const RgbImage& image) {
    require(frames_ == 0 || (image.width == latest_.width && image.height == latest_.height),
            "the environment's frames change their size, which those of a video cannot");
    latest_ = image;
    if (frames_ == 0) start();
    if (frames_++ % stride_ == 0) write_latest();
  }

  void finish() {
    if ((frames_ - 1) % stride_ != 0) write_latest();
    if (pclose(pipe_.release()) != 0 || file_size(path_) == 0) give_up();
    is_finished_ = true;
  }

 private:
  // A GIF gets a palette made for it, and at most the 50 frames a second that browsers show. Most
  // players of video need yuv420p, and that needs even sides.
  void start() {
    std::signal(SIGPIPE, SIG_IGN);  // If ffmpeg ends early, a write fails in place of ending us.
    const bool is_gif = folded(path_.extension().string()) == ".gif";
    stride_ = std::llround(std::ceil(frames_a_second_ / (is_gif ? 50 : 60)));
    const std::string command = shell_command(
        {"ffmpeg", "-loglevel", "error", "-f", "rawvideo", "-pixel_format", "rgb24", "-video_size",
         fmt::format("{}x{}", latest_.width, latest_.height), "-framerate",
         fmt::format("{}", frames_a_second_ / stride_), "-i", "-", "-vf",
         is_gif ? "split[a][b];[a]palettegen[p];[b][p]paletteuse"
                : "pad=ceil(iw/2)*2:ceil(ih/2)*2,format=yuv420p",
         "-n", "file:" + path_.string()});
    pipe_.reset(popen(command.c_str(), "w"));
    if (pipe_ == nullptr) give_up();
  }

  void write_latest() {
    if (std::fwrite(latest_.rgb.data(), latest_.rgb.size(), 1, pipe_.get()) != 1) give_up();
  }

  [[noreturn]] void give_up() const { throw Failure("ffmpeg could not write " + path_.string()); }

  Path path_;
  double frames_a_second_;
  RgbImage latest_;
  std::int64_t frames_ = 0, stride_ = 1;  // Every stride_-th frame is kept, and the last.
  std::unique_ptr<std::FILE, int (*)(std::FILE*)> pipe_{nullptr, pclose};
  bool is_finished_ = false;
};

// The gauges in two columns, the actions' on the left.
std::vector<std::string> gauge_lines(const Replay& names, const Replay::Frame& frame) {
  const std::size_t actions = names.actions.gauges.size();
  const std::size_t observations = names.observation.gauges.size();
  Table table{{{names.actions.title, "", names.observation.title, ""}}};
  table.rows.resize(1 + std::max(actions, observations), std::vector<std::string>(4));
  for (std::size_t i = 0; i < actions + observations; ++i) {
    const bool is_action = i < actions;
    const std::size_t place = is_action ? i : i - actions;
    std::vector<std::string>& row = table.rows[1 + place];
    row[is_action ? 0 : 2] = (is_action ? names.actions : names.observation).gauges[place].label;
    row[is_action ? 1 : 3] = fmt::format("{:>10}", readable(frame.values[i]));
  }
  std::vector<std::string> lines = split(table.to_text(), '\n');
  lines.pop_back();
  return lines;
}

// Anywhere but on a terminal, it prints only each episode's last frame.
ShowFrame on_screen(Screen& screen, const Scene& scene, const Replay& names, int episode,
                    double speed) {
  return [&, episode, speed](const Replay::Frame& frame, const Simulation& simulation) {
    if (!screen.is_terminal() && !simulation.is_over()) return true;
    std::vector<std::string> lines;
    if (scene.drawing) lines = to_braille(frame.picture, 60, 14);
    if (scene.camera) lines = to_braille(scene.camera(simulation), 60, 14);
    lines.push_back(fmt::format("episode {}, step {}, return {}", episode, simulation.length,
                                readable(frame.total_reward)));
    for (std::string& line : gauge_lines(names, frame)) lines.push_back(std::move(line));
    screen.draw(lines);
    if (screen.is_terminal()) std::this_thread::sleep_for(std::chrono::duration<double>(1 / speed));
    return true;
  };
}

// Without a picture of its own, an environment gets a bar for each number of its observation.
ShowFrame on_video(Video& video, const Scene& scene, const Replay& names) {
  return [&](const Replay::Frame& frame, const Simulation& simulation) {
    const auto observation = std::span(frame.values).subspan(names.actions.gauges.size());
    video.add(scene.camera ? scene.camera(simulation)
                           : to_image(scene.drawing ? frame.picture : draw_bars(observation)));
    return true;
  };
}

}  // namespace

Status play_command(const Program& program, const Flags& flags) {
  const auto [environment, policy] = program.load(flags.path, flags.hints);
  Scene scene = program.scene_for(environment);
  add_own_camera(scene, environment);
  const Replay names = Replay::of(environment.spec(), policy);
  std::optional<Video> video;
  if (!flags.record.empty()) {
    with_context("--record", [&] { video.emplace(flags.record, flags.speed); });
  }
  if (!scene.goal.empty()) fmt::print("{}\n", wrapped_text(scene.goal));
  for (int episode = 1; episode <= flags.episodes; ++episode) {
    Screen screen(stdout);
    const std::string ending = play_episode(
        environment, policy, scene, flags.sample ? Acting::sample : Acting::most_likely,
        stream_for(Purpose::evaluation, flags.seed).stream(episode),
        video ? on_video(*video, scene, names)
              : on_screen(screen, scene, names, episode, flags.speed));
    fmt::print("{}\n", wrapped_text(ending));
  }
  if (video) {
    video->finish();
    fmt::print("Saved {}\n", flags.record);
  }
  return succeeded;
}

}  // namespace tapewalk
