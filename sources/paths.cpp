#include "sources/paths.h"

#include <fnmatch.h>

#include <algorithm>

#include "core/base/text.h"

namespace upsert {
namespace {

using Components = std::span<const std::string>;

/// Removes the digits at the start of `text`, and returns them without leading zeros.
std::string_view take_number(std::string_view& text) {
  std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  while (digits.starts_with('0')) digits.remove_prefix(1);
  return digits;
}

/// AWS DMS calls the files of its full load `LOAD00000001.csv` and so on, in hexadecimal, and those of the later
/// changes by their times. Returns the number that starts `path`, or else a text that sorts after all such.
std::string_view full_load_number(std::string_view path) {
  const bool is_one =
      path.starts_with("LOAD") && path.find_first_not_of("0123456789ABCDEF", 4) == 12 && path[12] == '.';
  return is_one ? path.substr(4, 8) : "later";
}

std::vector<std::string> components_of(std::string_view path) {
  std::vector<std::string> components;
  for (std::size_t start = 0; start < path.size();) {
    const std::size_t end = std::min(path.find('/', start), path.size());
    if (end > start) components.emplace_back(path.substr(start, end - start));
    start = end + 1;
  }
  return components;
}

enum class Reach : std::uint8_t { None, File, Folder };

/// Whether `pattern` matches the file at `path`, or a folder that has it among its files.
Reach reach_of(Components pattern, Components path) {
  if (pattern.empty()) {
    if (path.empty()) return Reach::File;
    return std::ranges::none_of(path, is_left_out) ? Reach::Folder : Reach::None;
  }
  if (path.empty()) return Reach::None;
  if (pattern.front() == "**") {
    const bool matches = reach_of(pattern.subspan(1), path) == Reach::File ||
                         (!path.front().starts_with('.') && reach_of(pattern, path.subspan(1)) == Reach::File);
    return matches ? Reach::File : Reach::None;
  }
  if (::fnmatch(pattern.front().c_str(), path.front().c_str(), FNM_PERIOD) != 0) return Reach::None;
  const Reach reach = reach_of(pattern.subspan(1), path.subspan(1));
  const bool is_found_folder = reach == Reach::Folder && pattern.size() == 1 && is_glob(pattern.front());
  return is_found_folder && is_left_out(path.front()) ? Reach::None : reach;
}

std::vector<Entry> pick_from_folder(std::span<const std::string> paths, std::string folder) {
  if (!folder.empty() && !folder.ends_with('/')) folder += '/';
  std::vector<Entry> entries;
  for (const std::string& path : paths) {
    if (path.starts_with(folder) && reach_of({}, components_of(path.substr(folder.size()))) == Reach::Folder) {
      entries.push_back({.name = path, .named_length = folder.size(), .is_in_folder = true});
    }
  }
  return entries;
}

std::vector<Entry> pick_by_glob(std::span<const std::string> paths, const std::string& glob) {
  const std::vector<std::string> pattern = components_of(with_whole_double_stars(glob));
  std::vector<Entry> entries;
  for (const std::string& path : paths) {
    if (const Reach reach = reach_of(pattern, components_of(path)); reach != Reach::None) {
      entries.push_back(
          {.name = path, .named_length = fixed_folder_of(glob).size(), .is_in_folder = reach == Reach::Folder});
    }
  }
  std::erase_if(entries, lies_in_leftover);
  return entries;
}

}  // namespace

bool is_naturally_before(std::string_view left, std::string_view right) {
  const auto rank = [](char c) { return c == '/' ? 0 : static_cast<unsigned char>(c); };
  std::string_view one = left;
  std::string_view other = right;
  for (bool starts_name = true; !one.empty() && !other.empty();) {
    if (starts_name && full_load_number(one) != full_load_number(other))
      return full_load_number(one) < full_load_number(other);
    starts_name = one.front() == '/';
    if (is_digit(one.front()) && is_digit(other.front())) {
      const std::string_view number = take_number(one);
      const std::string_view other_number = take_number(other);
      if (number != other_number)
        return std::pair(number.size(), number) < std::pair(other_number.size(), other_number);
    } else if (one.front() != other.front()) {
      return rank(one.front()) < rank(other.front());
    } else {
      one.remove_prefix(1);
      other.remove_prefix(1);
    }
  }
  return one.empty() && other.empty() ? left < right : one.empty();
}

bool is_leftover(std::string_view name) {
  return name.starts_with("~$") || name.ends_with("_$folder$") || name == kWorkInProgress;
}

bool lies_in_leftover(const Entry& entry) {
  return std::ranges::any_of(components_of(std::string_view(entry.name).substr(entry.named_length)), is_leftover);
}

bool is_left_out(std::string_view name) {
  const bool is_partition = name.find('=') != std::string_view::npos;
  return name.starts_with('.') || (name.starts_with('_') && !is_partition) || is_leftover(name);
}

bool is_glob(std::string_view name) { return name.find_first_of("*?[") != std::string_view::npos; }

std::string_view fixed_folder_of(std::string_view pattern) {
  return pattern.substr(0, pattern.rfind('/', pattern.find_first_of("*?[")) + 1);
}

std::pair<std::string, std::vector<std::string>> divide_glob(const std::string& pattern) {
  std::string fixed;
  std::size_t rest = 0;
  for (std::size_t i = 0; i < pattern.size() && !is_glob({&pattern[i], 1}); ++i) {
    if (pattern[i] == '\\' && i + 1 < pattern.size()) ++i;
    fixed += pattern[i];
    if (pattern[i] == '/') rest = i + 1;
  }
  return {fixed.substr(0, fixed.rfind('/') + 1), components_of(with_whole_double_stars(pattern.substr(rest)))};
}

std::string with_whole_double_stars(std::string pattern) {
  if (const std::size_t last = pattern.rfind('/') + 1; pattern.compare(last, 2, "**") == 0) {
    pattern.insert(last + 2, "/*");
  }
  return pattern;
}

std::vector<std::string_view> marker_folders_of(const Entry& entry) {
  std::vector<std::string_view> folders;
  for (std::string_view rest = entry.name;; rest.remove_suffix(1)) {
    rest = folders.emplace_back(rest.substr(0, rest.rfind('/') + 1));
    if (rest.size() <= entry.named_length) return folders;
  }
}

std::vector<Entry> pick_paths(std::span<const std::string> paths, const std::string& name) {
  const bool names_file = std::ranges::find(paths, name) != paths.end();
  std::vector<Entry> entries = names_file ? std::vector(1, Entry{name}) : pick_from_folder(paths, name);
  if (entries.empty() && is_glob(name)) entries = pick_by_glob(paths, name);
  std::ranges::sort(entries, is_naturally_before, &Entry::name);
  return entries;
}

}  // namespace upsert
