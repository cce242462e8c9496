// upsert-parquet: the only part of upsert that links Apache Arrow.
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <new>
#include <string>
#include <thread>
#include <vector>

#include "core/base/problem.h"
#include "formats/parquet/helper/commands.h"
#include "formats/parquet/protocol.h"

namespace upsert {
namespace {

using typed::Frame;

/// However the parent ends, the pipe loses its reader, and poll reports that even with no events requested.
void exit_with_parent() {
  std::thread([] {
    pollfd answers{.fd = STDOUT_FILENO};
    while (::poll(&answers, 1, -1) <= 0) {
    }
    std::_Exit(EXIT_FAILURE);
  }).detach();
}

void run_command(const std::vector<std::string>& arguments) {
  const std::string& command = arguments[0];
  const File input(STDIN_FILENO, "the input");
  const File answers(::dup(STDOUT_FILENO), "the pipe to upsert");
  const bool reads = command == "read";
  try {
    if (arguments[1] != parquet_protocol::kVersion)
      throw Failure(ErrorKind::Internal, "bad-installation"_code, "upsert-parquet is from another version");
    if (reads) {
      const bool is_slice = arguments.size() > 2;
      send_records_of_parquet(input, answers, is_slice ? std::stoll(arguments[2]) : 0,
                              is_slice ? std::stoll(arguments[3]) : INT64_MAX);
    } else {
      write_rows_as_parquet(input, File(parquet_protocol::kOutputDescriptor, "the output"));
      typed::send(answers, Frame::End);
    }
  } catch (const Failure& failure) {
    typed::send(answers, failure.kind() == ErrorKind::BadFile ? Frame::Refusal : Frame::Fault, failure.what());
  } catch (const std::bad_alloc&) {
    typed::send(answers, Frame::Fault, "upsert-parquet ran out of memory");
  } catch (const std::exception& error) {
    typed::send(answers, reads ? Frame::Refusal : Frame::Fault,
                fmt::format("cannot {} it as Parquet: {}", command, error.what()));
  }
}

}  // namespace
}  // namespace upsert

int main(int count, char** values) try {
  const std::vector<std::string> arguments(values + 1, values + count);
  if ((arguments.size() != 2 && arguments.size() != 4) || (arguments[0] != "read" && arguments[0] != "write")) {
    fmt::print(stderr, "upsert-parquet is a helper that upsert starts by itself\n");
    return EXIT_FAILURE;
  }
  upsert::exit_with_parent();
  upsert::run_command(arguments);
  return EXIT_SUCCESS;
} catch (const std::exception&) {  // The pipe is closed, so there is nobody to tell.
  return EXIT_FAILURE;
}
