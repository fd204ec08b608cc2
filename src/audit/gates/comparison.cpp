#include "audit/gates/comparison.hpp"

#include <fmt/format.h>

#include "audit/gates/file_comparison.hpp"
#include "base/parallel.hpp"
#include "cuda/driver.hpp"

namespace cuship::audit {
namespace {

/// The certain gates, or the suspected ones, at which one file's text differs for one substitution.
struct Question {
  const CudaFile* file = nullptr;
  Substitution substitution;
  std::size_t changed_lines = 0;
  std::vector<Gate> gates;
  enum class Answer { not_asked, same_code, other_code } answer = Answer::not_asked;

  static auto fields(auto& self) {
    return std::tie(self.substitution, self.changed_lines, self.gates, self.answer);
  }
};

/// What the preprocessor alone says of one file.
struct FileResult {
  std::vector<Substitution> substitutions;
  std::vector<Question> questions;
  std::vector<std::pair<Substitution, Error>> failures;
};

std::vector<Substitution> substitutions_for(const CudaFile& file, const std::vector<int>& gpus) {
  const std::vector<cuda::Target> targets = cuda::targets_of(file.archs);
  std::vector<Substitution> found;
  for (const int gpu : gpus) {
    if (const auto substitution = substitution_on(gpu, targets)) found.push_back(*substitution);
  }
  return found;
}

/// Names a question about `file`, by all that the answer depends on besides files and variables.
Strings key_for(const CudaFile& file, const ComparisonOptions& options, const std::string& question) {
  Strings key = group_key(group_by_flags({file.command}, environment_with(options.env)).at(0));
  key.insert(key.end(), {join(to_strings(file.archs), ";"), to_text(options.source_root), question});
  return key;
}

FileResult compare_texts(const CudaFile& file, const std::vector<int>& gpus,
                         const ComparisonOptions& options) {
  FileResult result{substitutions_for(file, gpus)};
  if (result.substitutions.empty()) return result;
  const auto compare = [&](Watching& watching) {
    FileComparison comparison(file, options, watching);
    std::vector<Question> questions;
    for (const Substitution& substitution : result.substitutions) {
      try {
        const TextDifference difference = comparison.difference(substitution);
        for (const bool suspected : {false, true}) {
          Question question{&file, substitution, difference.changed_lines(suspected)};
          std::ranges::copy_if(difference.gates(), std::back_inserter(question.gates),
                               [&](const Gate& gate) { return gate.suspected == suspected; });
          if (!question.gates.empty()) questions.push_back(std::move(question));
        }
      } catch (const Error& error) {
        if (error.failure() == Failure::interrupted) throw;
        result.failures.emplace_back(substitution, error);
        watching.is_lasting = false;
      }
    }
    return questions;
  };
  result.questions = options.memory.recall<std::vector<Question>>(
      key_for(file, options, "texts" + to_bytes(result.substitutions)), file.command.folder, compare);
  for (Question& question : result.questions) question.file = &file;
  return result;
}

Question answered(Question question, const ComparisonOptions& options) {
  const CudaFile& file = *question.file;
  const auto ask = [&](Watching& watching) {
    FileComparison comparison(file, options, watching);
    const bool differs = comparison.code_differs(question.substitution, question.gates.front().suspected);
    question.answer = differs ? Question::Answer::other_code : Question::Answer::same_code;
    if (differs) comparison.find_edges(question.substitution, question.gates);
    return question;
  };
  question = options.memory.recall<Question>(key_for(file, options, "code" + to_bytes(question)),
                                             file.command.folder, ask);
  question.file = &file;
  return question;
}

Gate* find_gate(std::vector<Gate>& gates, const Gate& like) {
  const auto found = std::ranges::find_if(gates, [&](const Gate& gate) {
    return gate.location == like.location && gate.suspected == like.suspected;
  });
  return found == gates.end() ? nullptr : &*found;
}

/// Up to `width` open questions for each gate that is not yet confirmed.
std::vector<Question*> next_questions(std::vector<Question>& questions, Gates& gates, int width) {
  std::map<std::pair<Substitution, std::string>, int> taken;
  std::vector<Question*> next;
  for (Question& question : questions) {
    if (question.answer != Question::Answer::not_asked) continue;
    const auto is_open = [&](const Gate& gate) {
      return find_gate(gates.compared[question.substitution].gates, gate) == nullptr &&
             taken[{question.substitution, to_string(gate.location)}] < width;
    };
    if (std::ranges::none_of(question.gates, is_open)) continue;
    for (const Gate& gate : question.gates) ++taken[{question.substitution, to_string(gate.location)}];
    next.push_back(&question);
  }
  return next;
}

/// The front end costs several times what the preprocessor does. One file whose code differs confirms a gate,
/// so files are asked in growing batches, and only until each gate is confirmed or has no file left. The
/// more lines of a file differ, the likelier it is that one of them is used.
void ask_front_end(std::vector<Question>& questions, Gates& gates, const ComparisonOptions& options) {
  std::ranges::stable_sort(questions, std::greater{}, &Question::changed_lines);
  for (int width = 1;; width *= 2) {
    const std::vector<Question*> batch = next_questions(questions, gates, width);
    if (batch.empty()) return;
    parallel_for(batch.size(), options.threads,
                 [&](std::size_t index) { *batch[index] = answered(*batch[index], options); });
    for (const Question* question : batch) {
      if (question->answer != Question::Answer::other_code) continue;
      for (const Gate& gate : question->gates) gates.compared[question->substitution].add(gate);
    }
  }
}

void note_reach(const std::vector<Question>& questions, Gates& gates) {
  for (const Question& question : questions) {
    if (question.answer == Question::Answer::same_code) continue;
    for (const Gate& gate : question.gates) {
      if (Gate* confirmed = find_gate(gates.compared[question.substitution].gates, gate))
        confirmed->reaches.insert(question.file->name);
    }
  }
}

/// A file that could not be compared is taken to have every gate that the quick search found.
void note_failure(const CudaFile& file, const Substitution& substitution, const Error& error, Gates& gates) {
  Comparison& comparison = gates.compared[substitution];
  comparison.failures[file.name] = error.findings().front().message;
  for (Gate gate : gates.list) {
    gate.reaches = {file.name};
    if (!gate.location.file.empty() && gate.separates(substitution.source, substitution.gpu))
      comparison.add(gate);
  }
  const Finding finding{
      Rule("gates-incomplete", error.failure() == Failure::input ? Severity::warning : Severity::error),
      "this file could not be preprocessed, so gates in it may be missed: " +
          error.findings().front().message,
      "if the build generates what is missing, audit again after it; otherwise declare the file's gates with "
      "`gates` in the matrix or --gates, and accept this finding",
      {file.name}};
  if (!has(gates.findings, finding)) gates.findings.push_back(finding);
}

}  // namespace

std::vector<CudaFile> cuda_files_of(const std::vector<compiler::CompileCommand>& commands,
                                    const fs::path& source_root, const Environment& env,
                                    const cuda::ArchList& fallback) {
  const Environment environment = environment_with(env);
  std::vector<CudaFile> files;
  for (const compiler::CompileCommand& command : commands) {
    if (!command.is_cuda()) continue;
    cuda::ArchList archs;
    try {
      archs = compiler::archs_in(compiler::with_nvcc_variables(command.argv, environment));
    } catch (const Error&) {
      // It is `native`, or `all`, whose meaning the fallback has.
    }
    files.push_back({command, source_name(command.file, source_root), archs.empty() ? fallback : archs});
  }
  return files;
}

bool all_run_their_own_code(const std::vector<CudaFile>& files, const std::vector<int>& gpus) {
  return std::ranges::all_of(files, [&](const CudaFile& file) {
    const std::vector<cuda::Target> targets = cuda::targets_of(file.archs);
    return std::ranges::all_of(
        gpus, [&](int gpu) { return cuda::choose_image(targets, gpu) && !substitution_on(gpu, targets); });
  });
}

Gates compare_architectures(Gates gates, const std::vector<CudaFile>& files, const std::vector<int>& gpus,
                            const ComparisonOptions& options) {
  if (gpus.empty() || files.empty()) return gates;
  std::vector<FileResult> results(files.size());
  parallel_for(files.size(), options.threads,
               [&](std::size_t index) { results[index] = compare_texts(files[index], gpus, options); });
  std::vector<Question> questions;
  for (std::size_t index = 0; index < files.size(); ++index) {
    for (const Substitution& substitution : results[index].substitutions)
      gates.compared[substitution].files.insert(files[index].name);
    questions.insert(questions.end(), results[index].questions.begin(), results[index].questions.end());
  }
  ask_front_end(questions, gates, options);
  note_reach(questions, gates);
  gates.findings.clear();
  for (std::size_t index = 0; options.is_final && index < files.size(); ++index) {
    for (const auto& [substitution, error] : results[index].failures)
      note_failure(files[index], substitution, error, gates);
  }
  gates.searched = !has_errors(gates.findings);
  return gates;
}

}  // namespace cuship::audit
