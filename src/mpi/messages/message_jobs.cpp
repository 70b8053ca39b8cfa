#include "mpi/messages/message_jobs.hpp"

#include <algorithm>
#include <array>

#include "mpi/base/runtime.hpp"
#include "mpi/memory/wire.hpp"
#include "mpi/messages/envelope.hpp"

namespace ferry::mpi::detail {
namespace {

class wired_job : public job {
 public:
  wired_job(const operand& buffer, const envelope& with)
      : job(buffer.used_as == role::send ? kind::send : kind::receive, with),
        memory_(buffer, buffer.used_as == role::send ? "send" : "recv", with.comm) {
    if (buffer.holds == operand::content::in_place) fail("{} cannot be in place", title_of(with, buffer.used_as));
    memory_.follow_earlier_work(call_kind::transfer);
  }

  [[nodiscard]] std::string title() const final { return title_of(peer, memory_.buffer().used_as); }

 protected:
  [[noreturn]] void throw_failure(int code, const status& how) const override {
    throw_message_failure(code, peer, memory_.buffer().used_as, items_ * size_of(memory_.type()), how);
  }

  wire memory_;
  index_t items_ = memory_.capacity();
};

class send_job final : public wired_job {
 public:
  send_job(const operand& what, const envelope& to, send_mode mode) : wired_job(what, to), mode_(mode) {
    if (to.peer == no_rank) items_ = 0;
    memory_.open(items_);
    memory_.load(block_list::even(1, items_));
  }

  bool try_to_post(bool /*on_owners_thread*/, std::span<job* const> earlier) override {
    const auto is_ahead = [&](const job* each) {
      return each->sort == kind::send && each->peer.comm == peer.comm && each->peer.peer == peer.peer;
    };
    if (std::ranges::any_of(earlier, is_ahead) || !memory_.is_ready()) return false;
    const counted all{items_, memory_.type()};
    if (const int code = post_send(memory_.data(), all.count, all.type, peer, mode_, next_request());
        code != MPI_SUCCESS)
      throw_failure(code, {});
    return true;
  }

  [[nodiscard]] bool needs_send_space() const override { return mode_ == send_mode::buffered; }

 private:
  send_mode mode_;
};

class receive_job final : public wired_job {
 public:
  receive_job(const operand& into, const envelope& from) : wired_job(into, from) {
    if (into.resizes) return;
    if (from.peer == no_rank) items_ = 0;
    memory_.open(items_);
    has_room_ = true;
  }
  ~receive_job() override {
    if (about_) discard(matched_, *about_);
  }

  void take(MPI_Message& matched, const status& about) {
    matched_ = std::exchange(matched, MPI_MESSAGE_NULL);
    about_ = about;
  }

  bool try_to_post(bool on_owners_thread, std::span<job* const> earlier) override {
    const bool is_posted_as_is = !about_ && has_room_ && memory_.is_ready() && !is_contested(peer, earlier);
    if (!is_posted_as_is) {
      if (!about_) about_ = find_message(peer, earlier, &matched_);
      if (!about_) return false;
      if (!std::exchange(has_room_, true)) make_room(on_owners_thread);
      if (!memory_.is_ready()) return false;
    }
    const counted all{items_, memory_.type()};
    const int code =
        is_posted_as_is ? MPI_Irecv(memory_.data(), all.count, all.type, peer.peer, peer.tag, peer.comm, next_request())
                        : MPI_Imrecv(memory_.data(), all.count, all.type, &matched_, next_request());
    matched_ = MPI_MESSAGE_NULL;
    if (code != MPI_SUCCESS) throw_failure(code, {});
    return true;
  }

  [[nodiscard]] bool wants_message() const override { return !about_; }

 private:
  void make_room(bool on_owners_thread) {
    try {
      items_ = memory_.items_in(about_.value().bytes());
      memory_.make_room(items_, on_owners_thread);
      memory_.open(items_);
    } catch (...) {
      discard(matched_, about_.value());
      throw;
    }
  }

  [[nodiscard]] bool can_put_in_place() const override { return memory_.can_store(); }

  void put_in_place(const status& how) override {
    memory_.store_message(about_.value_or(how).bytes());
    memory_.finish({});
  }

  [[noreturn]] void throw_failure(int code, const status& how) const override {
    wired_job::throw_failure(code, about_.value_or(how));
  }

  bool has_room_ = false;
  std::optional<status> about_;  ///< of the message that a probe has matched
  MPI_Message matched_ = MPI_MESSAGE_NULL;
};

}  // namespace

plain_job::plain_job(const operand& buffer, const envelope& with)
    : job(buffer.used_as == role::send ? kind::send : kind::receive, with),
      role_(buffer.used_as),
      bytes_(buffer.elements * buffer.element_size) {
  mark_posted();
}

std::string plain_job::title() const { return title_of(peer, role_); }

void plain_job::throw_failure(int code, const status& how) const {
  throw_message_failure(code, peer, role_, bytes_, how);
}

int post_send(const void* data, int count, MPI_Datatype type, const envelope& to, send_mode mode,
              MPI_Request* request) {
  // A ready send is an error unless MPI has its receive, which Ferry may be holding back. A standard one may stand in.
  constexpr std::array calls{MPI_Isend, MPI_Ibsend, MPI_Issend, MPI_Isend};
  return calls[static_cast<std::size_t>(mode)](data, count, type, to.peer, to.tag, to.comm, request);
}

std::unique_ptr<job> make_send(const operand& what, const envelope& to, send_mode mode) {
  return std::make_unique<send_job>(what, to, mode);
}

std::unique_ptr<job> make_receive(const operand& into, const envelope& from) {
  return std::make_unique<receive_job>(into, from);
}

std::unique_ptr<job> make_receive(const operand& into, MPI_Message& matched, const status& about, MPI_Comm comm) {
  auto made = std::make_unique<receive_job>(into, envelope{about.source(), about.tag(), comm});
  made->take(matched, about);
  return made;
}

}  // namespace ferry::mpi::detail
