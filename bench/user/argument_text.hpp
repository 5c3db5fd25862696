// A kernel's arguments and shape, as the command line gives them.
#pragma once

#include <vector_types.h>

#include <string>

#include "launchbench/subject.hpp"

namespace launchbench::user {

enum class value_kind { pointer, whole, real, unknown };

struct written_argument {
  std::string text;
  argument value;
  value_kind kind;
  /// Of a buffer.
  value_kind element_kind = value_kind::unknown;

  [[nodiscard]] std::size_t bytes() const {
    return value.buffer ? sizeof(void*) : value.bytes.size();
  }
};

/// Reads TYPE:VALUE, TYPE[LENGTH], TYPE[LENGTH]=FILL, null or bytes:HEX. Throws usage_error.
written_argument parse_argument(const std::string& text);

/// Reads X, X,Y or X,Y,Z. Throws usage_error, which names `flag`.
dim3 parse_sides(const std::string& flag, const std::string& text);

/// Whether it can be meant for a parameter of this C++ type, as a demangled name has it. True if
/// that cannot be told.
bool suits(const written_argument& given, const std::string& type);

}  // namespace launchbench::user
