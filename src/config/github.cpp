#include "config/github.hpp"

#include <fmt/format.h>

#include "config/variables.hpp"

namespace cuship::config {
namespace {

bool is_identifier(const std::string& name, std::string_view extra) {
  return !name.empty() && !is_digit(name[0]) && name[0] != '-' &&
         std::ranges::all_of(name, [&](char c) { return is_letter_or_digit(c) || has(extra, c); });
}

/// Checks YAML that is copied to the workflow, for what would get there as something else.
void check_as_written(const YamlNode& node) {
  if (node.tag.size() > 1 && node.tag[0] == '!') {
    throw mistake_at(node, fmt::format("YAML takes '{}' for a tag", node.tag),
                     "put the value in quotes, or write ${{ " + node.tag + " }}");
  }
  if (node.kind == YamlNode::Kind::scalar) as_text(node);  // It throws unless the text is UTF-8.
  for (const YamlNode& child : node.children) check_as_written(child);
}

YamlNode as_written(const YamlNode& node) {
  check_as_written(node);
  return node;
}

YamlNode as_written_map(const YamlNode& node, const std::string& example) {
  if (node.kind == YamlNode::Kind::map) return as_written(node);
  throw mistake_at(node, fmt::format("'{}' must be a map", node.key), "write one such as " + example);
}

YamlNode as_step(const YamlNode& node) {
  if ((node.child("uses") == nullptr) == (node.child("run") == nullptr)) {
    throw mistake_at(node, "a step has either 'uses' or 'run'",
                     "write one such as '- run: ./install-sdk.sh'");
  }
  if (const YamlNode* id = node.child("id"); id != nullptr && id->text.starts_with("cuship")) {
    throw mistake_at(*id, "the ids that start with cuship are those of the generated steps",
                     "choose another");
  }
  return as_written(node);
}

OwnJob read_own_job(const YamlNode& node) {
  if (!is_identifier(node.key, "_-")) {
    throw Error(Failure::input, fmt::format("'{}' cannot be a job's id", node.key),
                "use letters, digits, - and _, and give any other text as the job's 'name'",
                node.key_location);
  }
  OwnJob job{
      node.key, as_written_map(node, "{runs-on: macos-15, steps: [{run: make}]}"), {}, {}, node.key_location};
  if (const YamlNode* needs = node.child("needs")) job.needs = as_words(*needs);
  if (const YamlNode* files = node.child("files")) job.files = as_words(*files, "\n");
  std::erase_if(job.body.children,
                [](const YamlNode& value) { return value.key == "needs" || value.key == "files"; });
  const auto steps = std::ranges::find(job.body.children, "steps", &YamlNode::key);
  if (steps != job.body.children.end() && node.child("runs-on") != nullptr) {
    steps->children = as_steps(*steps).children;
    steps->kind = YamlNode::Kind::list;
    std::rotate(steps, steps + 1, job.body.children.end());  // Last, so that the upload can follow.
  } else if (node.child("uses") == nullptr || !job.files.empty()) {
    throw Error(Failure::input, fmt::format("the job '{}' needs 'runs-on' and 'steps'", node.key),
                "add them; a job that calls a workflow has 'uses' and no 'files'", node.key_location);
  }
  return job;
}

/// A branch or a tag, as far as git's rules matter to text that goes into a workflow.
std::string as_ref(const YamlNode& node, const Environment& variables = {}) {
  std::string name = as_line(node);
  const std::string filled = expand(name, variables);
  if (filled.find_first_of(" ~^:?*[\\${}") == std::string::npos && !filled.starts_with('-')) return name;
  Strings known;
  for (const auto& [variable, unused] : variables) known.push_back("${" + variable + "}");
  throw mistake_at(node, fmt::format("'{}' cannot name a branch or a tag", name),
                   "write one name, with no spaces or wildcards" +
                       (known.empty() ? "" : "; it may use " + join(known, ", ")));
}

Strings as_prerelease_patterns(const YamlNode& node) {
  if (!is_boolean(node)) return as_words(node);
  return as_boolean(node) ? Strings{"**"} : Strings{};
}

std::optional<PagesIndex> read_pages_index(const YamlNode& node, Mistakes& mistakes) {
  if (is_boolean(node)) return as_boolean(node) ? std::optional(PagesIndex{}) : std::nullopt;
  const Fields fields = fields_of(node, {"branch", "folder"}, "'index'", mistakes);
  PagesIndex index;
  read_field(fields, "branch", mistakes, [&](const YamlNode& n) { index.branch = as_ref(n); });
  read_field(fields, "folder", mistakes, [&](const YamlNode& n) { index.folder = as_inner_path(n); });
  return index;
}

Publishing read_publishing(const YamlNode& node, bool rolling, Mistakes& mistakes) {
  const Strings keys =
      rolling ? Strings{"branch", "tag", "title", "notes", "partial", "attest"}
              : Strings{"tag", "title", "notes", "prerelease", "partial", "draft", "attest", "pypi", "index"};
  const Fields fields = fields_of(node, keys, "'" + node.key + "'", mistakes);
  Publishing to;
  for (const auto& [key, value] : fields) to.places[key] = value->location;
  const Environment names = rolling ? Environment{{"CUSHIP_COMMIT", "c"}, {"CUSHIP_DATE", "d"}}
                                    : Environment{{"CUSHIP_PROJECT", "p"}, {"CUSHIP_VERSION", "1"}};
  read_field(fields, "branch", mistakes, [&](const YamlNode& n) { to.branch = as_ref(n); });
  read_field(fields, "tag", mistakes, [&](const YamlNode& n) { to.tag = as_ref(n, names); });
  read_field(fields, "title", mistakes, [&](const YamlNode& n) { to.title = as_line(n); });
  read_field(fields, "notes", mistakes, [&](const YamlNode& n) { to.notes = as_inner_path(n); });
  read_field(fields, "prerelease", mistakes,
             [&](const YamlNode& n) { to.prerelease = as_prerelease_patterns(n); });
  read_field(fields, "partial", mistakes, [&](const YamlNode& n) { to.partial = as_boolean(n); });
  read_field(fields, "draft", mistakes, [&](const YamlNode& n) { to.draft = as_boolean(n); });
  read_field(fields, "attest", mistakes, [&](const YamlNode& n) { to.attest = as_boolean(n); });
  read_field(fields, "pypi", mistakes, [&](const YamlNode& n) { to.pypi = as_words(n); });
  read_field(fields, "index", mistakes, [&](const YamlNode& n) { to.index = read_pages_index(n, mistakes); });
  if (to.index && to.draft)
    mistakes.add(to.places["index"], "pip could not download the files of a draft",
                 "remove `draft` or `index`");
  if (rolling && !fields.contains("branch"))
    mistakes.add(node.key_location, "the rolling release names no branch", "add one, as in 'branch: dev'");
  if (rolling && to.tag.empty()) to.tag = to.branch + "-latest";
  if (rolling && to.tag == to.branch && fields.contains("tag"))
    mistakes.add(to.places["tag"], "git could not tell this tag from the branch",
                 "choose another name, such as nightly");
  return to;
}

}  // namespace

YamlNode as_steps(const YamlNode& node) {
  YamlNode steps{.kind = YamlNode::Kind::list, .location = node.location};
  if (lower(node.text) == "none") return steps;
  for (const YamlNode& item : flat_items_of(node)) steps.children.push_back(as_step(item));
  return steps;
}

Strings as_secret_names(const YamlNode& node) {
  for (const YamlNode& word : words_of(node)) {
    // The word is not repeated, since it may be the secret itself.
    if (!is_identifier(word.text, "_"))
      throw mistake_at(word, "a secret is given by its variable's name", "write one such as SIGNING_KEY");
  }
  return as_words(node);
}

Github read_github(const YamlNode& node, Mistakes& mistakes) {
  const Fields fields = fields_of(
      node, {"checkout", "cache-branches", "triggers", "jobs", "release", "rolling"}, "'github'", mistakes);
  Github github;
  read_field(fields, "triggers", mistakes,
             [&](const YamlNode& n) { github.triggers = as_written_map(n, "{push: {branches: [main]}}"); });
  read_field(fields, "checkout", mistakes, [&](const YamlNode& n) {
    github.checkout = as_written_map(n, "{lfs: true}");
    for (YamlNode& input : github.checkout.children) {
      input.key = replace_all(lower(input.key), "_", "-");
      if (input.key == "path")
        throw mistake_at(input, "the jobs look for the matrix at the workspace's top", "remove 'path'");
    }
  });
  read_field(fields, "cache-branches", mistakes,
             [&](const YamlNode& n) { github.cache_branches = as_words(n); });
  read_field(fields, "jobs", mistakes, [&](const YamlNode& n) {
    if (n.kind != YamlNode::Kind::map)
      throw mistake_at(n, "'jobs' must be a map", "write each job under its id, as in a workflow");
    for (const YamlNode& job : n.children)
      mistakes.attempt(job, [&] { github.jobs.push_back(read_own_job(job)); });
  });
  read_field(fields, "release", mistakes,
             [&](const YamlNode& n) { github.release = read_publishing(n, false, mistakes); });
  read_field(fields, "rolling", mistakes,
             [&](const YamlNode& n) { github.rolling = read_publishing(n, true, mistakes); });
  return github;
}

}  // namespace cuship::config
