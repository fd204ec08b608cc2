#pragma once

// Reading and rewriting what a preprocessor has printed. Nothing here touches the disk.

#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace cuship::launcher {

/// The files that the line markers of `text` name.
std::set<std::string> files_named_in(std::string_view text);

/// What makes the compiler or the assembler read a file that is not in `text`, if anything does.
std::optional<std::string> hidden_input_in(std::string_view text);

/// Whether code in `text` can ask the compiler, rather than the preprocessor, for its file, line or column.
bool asks_for_positions(std::string_view text);

struct Token {
  std::string_view text;   ///< A name, a number, a literal, one other character, or a whole #pragma.
  bool in_source = false;  ///< It is from the file that is being compiled, and not from a header.
};

std::vector<Token> tokens_of(std::string_view text);

// cicc's IR holds two kinds of position that do not reach the PTX. It names some local variables after their
// line in the preprocessed text, and it gives every statement its source file, line and column. A declaration
// added to one header would shift both for all the code after it, and so change the fingerprint. The texts
// below hold the same tokens as `text`, and are laid out so that an edit moves few positions elsewhere.

/// `text` with each stretch of a project file padded with blank lines to a fixed block size, so that the text
/// after it keeps its place when the stretch grows or shrinks.
std::string with_padded_files(std::string_view text);

/// The same, but also with no folder in any file's name, and with lines counted afresh in each device
/// function.
std::string with_normalised_positions(std::string_view text);

}  // namespace cuship::launcher
