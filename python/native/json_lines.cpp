// Writing Python's objects as JSON Lines. The `json` module takes several times as long as the load that follows, and
// cannot keep a Decimal's digits.
#include <fmt/format.h>
#include <sys/types.h>

#include <charconv>
#include <cmath>
#include <exception>
#include <memory>
#include <new>
#include <string_view>

#include "core/base/json_text.h"

// The few functions of Python's stable ABI that are needed, which the interpreter provides. With these in place of
// Python's headers, one build serves every Python from 3.10 on.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
struct PyObject;
extern PyObject PyBytes_Type, PyDict_Type, PyFloat_Type, PyList_Type, PyLong_Type, PyUnicode_Type;
extern PyObject _Py_NoneStruct, _Py_TrueStruct, _Py_FalseStruct;
void Py_IncRef(PyObject*);
void Py_DecRef(PyObject*);
int Py_EnterRecursiveCall(const char*);
void Py_LeaveRecursiveCall();
PyObject* PyErr_Occurred();
PyObject* PyErr_NoMemory();
void PyErr_Clear();
PyObject* PyObject_Type(PyObject*);
PyObject* PyObject_Str(PyObject*);
PyObject* PyObject_CallFunctionObjArgs(PyObject*, ...);
PyObject* PyIter_Next(PyObject*);
int PyDict_Next(PyObject*, ssize_t*, PyObject**, PyObject**);
ssize_t PyList_Size(PyObject*);
PyObject* PyList_GetItem(PyObject*, ssize_t);
const char* PyUnicode_AsUTF8AndSize(PyObject*, ssize_t*);
long long PyLong_AsLongLongAndOverflow(PyObject*, int*);
double PyFloat_AsDouble(PyObject*);
char* PyBytes_AsString(PyObject*);
PyObject* PyBytes_FromStringAndSize(const char*, ssize_t);
}
// NOLINTEND(readability-identifier-naming)

namespace upsert {
namespace {

/// Python's exception is set.
struct PythonError : std::exception {};

using Reference = std::unique_ptr<PyObject, decltype([](PyObject* object) { Py_DecRef(object); })>;

Reference own(PyObject* result) {
  if (result == nullptr) throw PythonError();
  return Reference(result);
}

/// Python's code may run meanwhile, and drop the object from its container.
Reference hold(PyObject* borrowed) {
  Py_IncRef(borrowed);
  return own(borrowed);
}

class JsonLines {
 public:
  explicit JsonLines(PyObject* simplify) : simplify_(simplify) {}

  void add(PyObject* value) {
    write(value, &_Py_NoneStruct);
    out_.push_back('\n');
  }
  std::string_view text() const { return out_.view(); }

 private:
  /// `field` is the name of the record's field that holds the value, or None for the record itself.
  void write(PyObject* value, PyObject* field) {
    const Reference type = own(PyObject_Type(value));
    if (write_plain(value, type.get())) return;
    if (Py_EnterRecursiveCall(" while writing JSON") != 0) throw PythonError();
    const std::unique_ptr<JsonLines, decltype([](JsonLines*) { Py_LeaveRecursiveCall(); })> leaves(this);
    if (type.get() == &PyDict_Type) {
      write_dict(value, field);
    } else if (type.get() == &PyList_Type) {
      write_list(value, field);
    } else {
      write_simplified(value, field);
    }
  }

  bool write_plain(PyObject* value, const PyObject* type) {
    if (type == &PyUnicode_Type) return write_string(value);
    if (type == &PyLong_Type) return write_integer(value);
    if (type == &PyFloat_Type) return write_float(PyFloat_AsDouble(value));
    if (value != &_Py_NoneStruct && value != &_Py_TrueStruct && value != &_Py_FalseStruct) return false;
    const std::string_view truth = value == &_Py_TrueStruct ? "true" : "false";
    out_.append(value == &_Py_NoneStruct ? "null" : truth);
    return true;
  }

  bool write_string(PyObject* value) {
    ssize_t size = 0;
    const char* text = PyUnicode_AsUTF8AndSize(value, &size);
    text == nullptr ? PyErr_Clear() : append_json_string(out_, {text, static_cast<std::size_t>(size)});
    return text != nullptr;
  }

  bool write_integer(PyObject* value) {
    int overflow = 0;
    const fmt::format_int digits(PyLong_AsLongLongAndOverflow(value, &overflow));
    if (overflow == 0) out_.append({digits.data(), digits.size()});
    return overflow == 0;
  }

  /// It always gets a point or an exponent. From 2^53 on it is the exponent, which marks an id that may be rounded.
  bool write_float(double value) {
    constexpr std::size_t kLongest = 32;
    if (!std::isfinite(value)) return false;
    char* const start = out_.room(kLongest);
    const bool is_plain = value == 0 || (std::abs(value) >= 1e-4 && std::abs(value) < 0x1p53);
    char* const end = std::to_chars(start, start + kLongest, value,
                                    is_plain ? std::chars_format::fixed : std::chars_format::scientific)
                          .ptr;
    out_.advance_to(end);
    if (std::string_view(start, end).find_first_of(".e") == std::string_view::npos) out_.append(".0");
    return true;
  }

  void write_dict(PyObject* dict, PyObject* field) {
    out_.push_back('{');
    PyObject* key = nullptr;
    PyObject* member = nullptr;
    bool is_first = true;
    for (ssize_t place = 0; PyDict_Next(dict, &place, &key, &member) != 0; is_first = false) {
      const Reference value = hold(member);
      const Reference name = own(PyObject_Str(hold(key).get()));
      if (!is_first) out_.push_back(',');
      write(name.get(), field);
      out_.push_back(':');
      write(value.get(), field == &_Py_NoneStruct ? name.get() : field);
    }
    out_.push_back('}');
  }

  void write_list(PyObject* list, PyObject* field) {
    out_.push_back('[');
    for (ssize_t i = 0; i < PyList_Size(list); ++i) {
      if (i > 0) out_.push_back(',');
      write(hold(PyList_GetItem(list, i)).get(), field);
    }
    out_.push_back(']');
  }

  void write_simplified(PyObject* value, PyObject* field) {
    const Reference simpler = own(PyObject_CallFunctionObjArgs(simplify_, value, field, nullptr));
    const bool is_json = own(PyObject_Type(simpler.get())).get() == &PyBytes_Type;
    is_json ? out_.append(PyBytes_AsString(simpler.get())) : write(simpler.get(), field);
  }

  PyObject* simplify_;
  Bytes out_;
};

}  // namespace
}  // namespace upsert

/// The next items of `iterator` as bytes, with a line for each. They are empty at its end. `simplify(value, field)` is
/// called for whatever JSON has no exact form for, and returns a simpler value, or bytes that are JSON already.
/// Python's lock must be held.
extern "C" [[gnu::visibility("default")]] PyObject* upsert_json_lines(PyObject* iterator, PyObject* simplify) try {
  constexpr int kMostLines = 4096;
  constexpr std::size_t kEnoughBytes = 1U << 20U;
  upsert::JsonLines lines(simplify);
  for (int count = 0; count < kMostLines && lines.text().size() < kEnoughBytes; ++count) {
    const upsert::Reference item(PyIter_Next(iterator));
    if (!item && PyErr_Occurred() != nullptr) return nullptr;
    if (!item) break;
    lines.add(item.get());
  }
  return PyBytes_FromStringAndSize(lines.text().data(), static_cast<ssize_t>(lines.text().size()));
} catch (const upsert::PythonError&) {
  return nullptr;
} catch (const std::bad_alloc&) {
  return PyErr_NoMemory();
}
