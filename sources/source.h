// Where a load's bytes come from. A source turns a name that the user gave into entries, and opens those as parts.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "core/base/problem.h"
#include "sources/part.h"
#include "sources/stash.h"

namespace upsert {

/// A name stands for no file, or for none yet.
class NoMatch : public Failure {
 public:
  explicit NoMatch(std::string message) : Failure(ErrorKind::NotReady, "no-file"_code, std::move(message)) {}
};

class Source {
 public:
  virtual ~Source() = default;

  virtual bool accepts(const std::string& name) const = 0;

  /// The files that `name` stands for, in the order of loading. Throws NoMatch if there are none. Unless
  /// `wants_versions`, the source need not ask anyone for their versions and times.
  virtual std::vector<Entry> list(const std::string& name, bool wants_versions) const = 0;

  /// Opens some of the entries that `name` has listed. A stream or a remote file is first copied whole, so that no lock
  /// is held while waiting for it. A source that cannot list throws NoMatch only here.
  virtual std::vector<Storage> open(const std::string& name, std::span<const Entry> entries, Stash& stash) const = 0;
};

/// A source of one file that the client has already opened, such as an upload. It accepts only that file's name.
class OpenFileSource final : public Source {
 public:
  explicit OpenFileSource(File file) : file_(std::make_shared<File>(std::move(file))) {}

  bool accepts(const std::string& name) const override { return name == file_->name(); }
  std::vector<Entry> list(const std::string& name, bool /*wants_versions*/) const override { return {{name}}; }
  std::vector<Storage> open(const std::string& /*name*/, std::span<const Entry> /*entries*/,
                            Stash& /*stash*/) const override {
    return {{.file = file_}};
  }

 private:
  std::shared_ptr<const File> file_;
};

/// One run's way to its files. A file that several of the run's loads name is fetched once, so all see the same bytes.
class Inputs {
 public:
  /// The client's `own_sources` are asked before the built-in ones.
  explicit Inputs(std::span<const Source* const> own_sources);

  struct Request {
    std::span<const std::string> names;
    bool is_optional = false;  ///< If none of the names matches, there are no parts, and that is no failure.
    /// Whether the caller can do without this file, which is then not fetched. It is asked about an archive, whose
    /// version then also tells which members are wanted, and again about each member, which has no version yet.
    std::function<bool(const Entry&)> skips;
    bool wants_versions = false;
  };

  /// Opens the parts of all the names. A part that several names stand for counts once.
  std::vector<Part> open(const Request& request);

 private:
  struct Opened {
    Storage storage;
    std::string version;
  };

  std::vector<Part> open_name(const std::string& name, const Request& request, std::set<std::string>& seen);
  std::vector<Part> open_members(const Source& source, const std::string& name, std::vector<Entry> archives,
                                 const std::string& members, const Request& request);
  std::vector<Part> open_entries(const Source& source, const std::string& name, std::vector<Entry> entries);

  std::vector<const Source*> sources_;
  Stash stash_;
  std::map<std::string, Opened> opened_;  ///< By each entry's identity and name.
};

/// The parts of `names`, for a caller that has only one list of them.
std::vector<Part> list_parts(const std::vector<std::string>& names, std::span<const Source* const> own_sources);

}  // namespace upsert
