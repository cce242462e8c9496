#include "sources/sha256.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <openssl/evp.h>

#include <array>
#include <memory>
#include <utility>

#include "core/base/problem.h"

namespace upsert {

std::string sha256_of_pieces(const std::function<std::string_view()>& next) {
  const std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> hash(EVP_MD_CTX_new(), &EVP_MD_CTX_free);
  bool sound = EVP_DigestInit_ex(hash.get(), EVP_sha256(), nullptr) == 1;
  for (std::string_view piece; sound && !(piece = next()).empty();) {
    sound = EVP_DigestUpdate(hash.get(), piece.data(), piece.size()) == 1;
  }
  std::array<unsigned char, 32> digest{};
  if (!sound || EVP_DigestFinal_ex(hash.get(), digest.data(), nullptr) != 1) {
    throw internal_error("OpenSSL cannot compute SHA-256");
  }
  return fmt::format("{:02x}", fmt::join(digest, ""));
}

std::string sha256_of(std::string_view bytes) {
  return sha256_of_pieces([&] { return std::exchange(bytes, {}); });
}

}  // namespace upsert
