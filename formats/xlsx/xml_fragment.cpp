#include "formats/xlsx/xml_fragment.h"

#include <algorithm>
#include <array>
#include <pugixml.hpp>

#include "formats/stream/encoding.h"

namespace upsert {
namespace {

/// pugixml would pass over an unknown entity, and end a text at a reference to NUL.
bool has_only_named_entities(std::string_view xml) {
  constexpr std::array<std::string_view, 5> kEntities{"&amp;", "&lt;", "&gt;", "&quot;", "&apos;"};
  for (std::size_t at = xml.find('&'); at != std::string_view::npos; at = xml.find('&', at + 1)) {
    const auto is_here = [rest = xml.substr(at)](std::string_view entity) { return rest.starts_with(entity); };
    if (std::ranges::none_of(kEntities, is_here)) return false;
  }
  return true;
}

/// With `parse_embed_pcdata`, the text before an element's first child is that element's `value`.
class TreeWalk {
 public:
  explicit TreeWalk(XmlHandler& handler) : handler_(handler) {}

  bool visit_children(pugi::xml_node parent) {
    for (pugi::xml_node node = parent.first_child();; node = node.next_sibling()) {
      const pugi::xml_node_type type = node.type();
      if (type != pugi::node_element && type != pugi::node_pcdata) return type == pugi::node_null;
      if (!(type == pugi::node_element ? visit_element(node) : visit_text(node.value()))) return false;
    }
  }

 private:
  bool visit_element(pugi::xml_node element) {
    std::size_t count = 0;
    // An empty name ends the list, which saves a call into pugixml for each attribute.
    for (pugi::xml_attribute each = element.first_attribute(); *(attributes_.at(count) = each.name()) != '\0';
         each = each.next_attribute()) {
      if (++count + 1 == attributes_.size()) return false;
      attributes_.at(count++) = each.value();
    }
    attributes_.at(count) = nullptr;
    const std::string_view name = local_name(element.name());
    handler_.start_element(name, attributes_.data());
    if (!visit_text(element.value()) || !visit_children(element)) return false;
    handler_.end_element(name);
    return true;
  }

  bool visit_text(const char* text) {
    const char* end = text;
    while (static_cast<unsigned char>(*end) >= ' ' || *end == '\n' || *end == '\t') ++end;
    if (end != text) handler_.add_text({text, end});
    return *end == '\0';
  }

  XmlHandler& handler_;
  std::array<const char*, 64> attributes_{};
};

}  // namespace

bool parse_plain_fragment(std::string_view xml, XmlHandler& handler) {
  if (valid_utf8_length(xml) < xml.size() || xml.find('\0') != std::string_view::npos || !has_only_named_entities(xml))
    return false;
  pugi::xml_document tree;
  const unsigned options = pugi::parse_full | pugi::parse_ws_pcdata | pugi::parse_embed_pcdata | pugi::parse_fragment;
  return tree.load_buffer(xml.data(), xml.size(), options, pugi::encoding_utf8) &&
         TreeWalk(handler).visit_children(tree);
}

}  // namespace upsert
