// Plain data to bytes and back, for frames and spools between two copies of one executable. A struct needs no code of
// its own: its members are found by Boost.PFR.
#pragma once

#include <array>
#include <boost/pfr/core.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <vector>

#include "core/base/problem.h"
#include "core/rows/row.h"

namespace upsert::codec {

template <typename T, template <typename...> typename Template>
inline constexpr bool kIsSpecializationOf = false;
template <template <typename...> typename Template, typename... Arguments>
inline constexpr bool kIsSpecializationOf<Template<Arguments...>, Template> = true;

template <typename T>
concept FixedArray = requires { std::tuple_size<T>::value; };

template <typename T, typename Visit>
void for_each_member(T& value, Visit visit) {
  if constexpr (std::is_same_v<std::remove_const_t<T>, Problem>) {  // Some of its members have constructors.
    auto& [code, message, hint, file, line, column, cell, load, cited_record, alike] = value;
    const auto members =
        std::tie(code.name, message, hint.remedies, file, line, column, cell, load, cited_record, alike);
    std::apply([&](auto&... each) { (visit(each), ...); }, members);
  } else {
    boost::pfr::for_each_field(value, visit);
  }
}

template <typename T>
void put(Bytes& out, const T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    encoding::put_fixed(out.extend(sizeof value), value);
  } else if constexpr (std::is_same_v<T, std::string>) {
    put(out, value.size());
    out.append(value);
  } else if constexpr (kIsSpecializationOf<T, std::pair>) {
    put(out, value.first);
    put(out, value.second);
  } else if constexpr (kIsSpecializationOf<T, std::optional>) {
    put(out, value.has_value());
    if (value) put(out, *value);
  } else if constexpr (kIsSpecializationOf<T, std::vector> || FixedArray<T>) {
    put(out, value.size());
    for (const auto& element : value) put(out, element);
  } else {
    for_each_member(value, [&](const auto& field) { put(out, field); });
  }
}

template <typename T>
void take(const char*& in, T& value) {
  if constexpr (std::is_arithmetic_v<T> || std::is_enum_v<T>) {
    value = encoding::take_fixed<T>(in);
  } else if constexpr (std::is_same_v<T, std::string>) {
    const auto size = encoding::take_fixed<std::size_t>(in);
    value.assign(std::exchange(in, in + size), size);
  } else if constexpr (kIsSpecializationOf<T, std::pair>) {
    take(in, value.first);
    take(in, value.second);
  } else if constexpr (kIsSpecializationOf<T, std::optional>) {
    if (encoding::take_fixed<bool>(in)) take(in, value.emplace());
  } else if constexpr (kIsSpecializationOf<T, std::vector> || FixedArray<T>) {
    [[maybe_unused]] const auto size = encoding::take_fixed<std::size_t>(in);
    if constexpr (!FixedArray<T>) value.resize(size);
    for (auto& element : value) take(in, element);
  } else {
    for_each_member(value, [&](auto& field) { take(in, field); });
  }
}

template <typename T>
std::string encode(const T& value) {
  Bytes bytes;
  put(bytes, value);
  return std::string(bytes.view());
}

/// `bytes` must be the whole result of `encode` for the same type.
template <typename T>
T decode(std::string_view bytes) {
  T value;
  const char* in = bytes.data();
  take(in, value);
  return value;
}

}  // namespace upsert::codec
