#include "apps/run/logs.hpp"

#include <fmt/compile.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

namespace tapewalk {
namespace {

void require_at_least(const Path& path, std::int64_t length) {
  std::error_code problem;
  const std::uintmax_t size = std::filesystem::file_size(path, problem);
  require(length == 0 || (!problem && size >= static_cast<std::uintmax_t>(length)),
          "{} is missing or cut short: the checkpoint expects {} bytes of it", path.string(),
          length);
}

// Checks both files before either is cut back.
const Path& checked_folder(const Path& folder, Logs::Lengths kept) {
  require_at_least(folder / "episodes.csv", kept.episodes);
  require_at_least(folder / "updates.csv", kept.updates);
  return folder;
}

}  // namespace

LogFile::LogFile(Path path, std::int64_t length)
    : path_(std::move(path)), file_(std::fopen(path_.c_str(), "ab"), std::fclose), length_(length) {
  if (!file_ || ftruncate(fileno(file_.get()), length) != 0) give_up();
}

void LogFile::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) give_up();
  length_ += std::ssize(text);
}

std::int64_t LogFile::sync() {
  if (std::fflush(file_.get()) != 0 || fsync(fileno(file_.get())) != 0) give_up();
  return length_;
}

void LogFile::give_up() const {
  throw Failure(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

Logs::Logs(const Path& folder, const Settings& settings, Lengths kept)
    : episodes_(checked_folder(folder, kept) / "episodes.csv", kept.episodes),
      updates_(folder / "updates.csv", kept.updates) {
  if (kept.episodes == 0) episodes_.write("episode,step,return,length\n");
  if (kept.updates == 0) {
    updates_.write(fmt::format("update,step,policy_loss,entropy,gradient_norm,learning_rate{}{}\n",
                               settings.has_critic() ? ",value_loss,explained_variance" : "",
                               settings.algo == Algorithm::ppo ? ",kl,clip_fraction" : ""));
  }
}

// Numbers are written as the shortest text that gives the same float.
void Logs::add(const Trainer& trainer, const Update& update) {
  const auto out = fmt::appender(text_);
  text_.clear();
  std::int64_t number = trainer.episodes() - std::ssize(trainer.batch().finished);
  for (const Episode& episode : trainer.batch().finished) {
    fmt::format_to(out, FMT_COMPILE("{},{},{},{}\n"), ++number, episode.step,
                   static_cast<float>(episode.total_reward), episode.length);
  }
  episodes_.write({text_.data(), text_.size()});

  text_.clear();
  const auto add_cells = [&](std::initializer_list<double> values) {
    for (const double value : values) {
      fmt::format_to(out, FMT_COMPILE(",{}"), static_cast<float>(value));
    }
  };
  fmt::format_to(out, FMT_COMPILE("{},{}"), trainer.updates(), trainer.steps());
  add_cells({update.policy_loss, update.entropy, update.gradient_norm, trainer.learning_rate()});
  if (trainer.settings().has_critic()) add_cells({update.value_loss, update.explained_variance});
  if (trainer.settings().algo == Algorithm::ppo) add_cells({update.kl, update.clip_fraction});
  text_.push_back('\n');
  updates_.write({text_.data(), text_.size()});
}

}  // namespace tapewalk
