// Names are compared word by word, never as substrings: A10 is not A100, nor T4 T400.

#include <array>
#include <set>

#include "base/embedded.hpp"
#include "base/error.hpp"
#include "cuda/arch.hpp"
#include "cuda/gpus.hpp"
#include "cuda/table.hpp"

namespace cuship::embedded {
std::vector<EmbeddedFile> product_table();
}

namespace cuship::cuda {
namespace {

using Words = std::set<std::string>;

struct Product {
  std::string name;
  Words words;
  int capability = 0;
};

/// Capabilities below this are all in the table.
constexpr int first_open_capability = 100;

/// Words that a user may leave out of a product's name, but that must fit when given.
constexpr std::array<std::string_view, 11> brand_words = {
    "geforce", "tesla", "quadro", "jetson", "rtx", "gtx", "gt", "pro", "ada", "blackwell", "dgx"};

/// Words for an edition or form factor, which never change the capability.
constexpr std::array<std::string_view, 31> edition_words = {
    "nvidia", "super", "laptop", "gpu",    "generation", "server", "workstation", "edition",
    "max",    "q",     "with",   "design", "pcie",       "nvl",    "sff",         "nvgpu",
    "ac",     "d",     "v2",     "ls",     "fhhl",       "dgxs",   "embedded",    "oem",
    "tensor", "core",  "hgx",    "3e",     "active",     "ceo",    "grid"};

/// Also a memory size (80gb, 144g), a memory kind (hbm3e) or a socket (sxm4).
bool is_edition_word(const std::string& word) {
  const bool memory = is_digit(word.front()) && (word.ends_with("gb") || word.ends_with('g'));
  return memory || word.starts_with("hbm") || word.starts_with("sxm") || has(edition_words, word);
}

/// Splits run-together spellings such as rtx4070ti.
void add_word(Words& words, std::string word) {
  for (const std::string_view brand : {"rtx", "gtx"}) {
    if (word.size() <= brand.size() || !word.starts_with(brand)) continue;
    words.emplace(brand);
    word.erase(0, brand.size());
  }
  if (word.size() == 6 && is_digit(word[0]) && word.ends_with("ti")) {
    words.emplace("ti");
    word.resize(4);
  }
  if (word.size() == 5 && is_digit(word[0]) && word.ends_with('d')) word.pop_back();
  if (!is_edition_word(word)) words.insert(std::move(word));
}

Words words_of(std::string_view name) {
  std::string text = lower(name);
  text.resize(std::min(text.size(), text.find(" mig ")));  // A slice of a GPU: "A100-SXM4-40GB MIG 1g.5gb"
  Words words;
  for (const std::string& word : split(text, " \t-_()")) add_word(words, word);
  return words;
}

const std::vector<Product>& known_products() {
  static const std::vector<Product> table = [] {
    std::vector<Product> products;
    for (const Strings& cells : table_rows(embedded::product_table().at(0).text)) {
      for (const std::string& name : split(cells.at(1), ",")) {
        products.push_back({name, words_of(name), parse_capability(cells.at(0)).value()});
      }
    }
    return products;
  }();
  return table;
}

bool names_product(const Words& words, const Product& product) {
  return std::includes(product.words.begin(), product.words.end(), words.begin(), words.end()) &&
         std::all_of(product.words.begin(), product.words.end(),
                     [&](const std::string& word) { return words.contains(word) || has(brand_words, word); });
}

std::string candidate_text(const Product& product) {
  return product.name + " (" + capability_text(product.capability) + ")";
}

/// The products that share most with `words`; a near miss counts for half.
Strings similar_products(const Words& words) {
  Strings best;
  int best_score = 2;
  for (const Product& product : known_products()) {
    const Strings own(product.words.begin(), product.words.end());
    int score = 0;
    for (const std::string& word : words) {
      const int weight = has(brand_words, word) ? 1 : 2;
      if (word == lower(find_gpu_facts(product.capability)->family) || has(own, word)) {
        score += 2 * weight;
      } else if (closest(word, own)) {
        score += weight;
      }
    }
    if (score > best_score) best.clear();
    best_score = std::max(best_score, score);
    if (score == best_score && best.size() < 8) best.push_back(candidate_text(product));
  }
  return best;
}

int resolve_product(std::string_view name) {
  const Words words = words_of(name);
  std::set<int> capabilities;
  Strings candidates;
  for (const Product& product : known_products()) {
    if (!names_product(words, product)) continue;
    if (lower(product.name) == lower(name)) return product.capability;
    capabilities.insert(product.capability);
    candidates.push_back(candidate_text(product));
  }
  if (capabilities.size() == 1) return *capabilities.begin();
  const std::string quoted = "'" + std::string(name) + "'";
  if (!candidates.empty()) {
    throw Error(Failure::input, quoted + " is ambiguous: it could be " + join(candidates, ", "),
                "write the full name, or the capability");
  }
  candidates = similar_products(words);
  throw Error(
      Failure::input, quoted + " is not a known GPU",
      (candidates.empty() ? "" : "did you mean " + join(candidates, ", ") + "? Otherwise ") +
          "write its capability, such as 8.6, from 'nvidia-smi --query-gpu=compute_cap --format=csv'");
}

int checked_capability(int capability) {
  if (capability >= first_open_capability || find_gpu_facts(capability) != nullptr) return capability;
  Strings known;
  for (const GpuFacts& facts : known_gpus()) known.push_back(capability_text(facts.capability));
  throw Error(Failure::input, "no supported GPU has capability " + capability_text(capability),
              "use one of " + join(known, ", "));
}

}  // namespace

Strings gpu_spellings() {
  Strings names;
  for (const GpuFacts& gpu : known_gpus()) names.push_back(capability_text(gpu.capability));
  for (const Product& product : known_products()) {
    Strings words = split(product.name, " ");
    if (has(Strings{"GeForce", "Tesla"}, words.front())) words.erase(words.begin());
    const auto is_named = [&](const Product& other) {
      return names_product(words_of(join(words, " ")), other);
    };
    const bool is_clear = std::ranges::all_of(known_products(), [&](const Product& other) {
      return other.capability == product.capability || !is_named(other);
    });
    if (is_clear) names.push_back(join(words, "-"));
  }
  return names;
}

int resolve_gpu(std::string_view name) {
  name = trim(name);
  if (const auto capability = parse_capability(name)) return checked_capability(*capability);
  const bool prefixed = lower(name).starts_with("sm_");
  if (const auto arch = parse_arch(name.substr(prefixed ? 3 : 0)); arch && arch->suffix == Suffix::none) {
    if (prefixed || find_gpu_facts(arch->number) != nullptr) return checked_capability(arch->number);
  }
  return resolve_product(name);
}

std::vector<int> resolve_gpus(const Strings& names) {
  std::set<int> capabilities;
  Findings mistakes;
  for (const std::string& name : names) {
    try {
      capabilities.insert(resolve_gpu(name));
    } catch (const Error& error) {
      append(mistakes, error.findings());
    }
  }
  if (!mistakes.empty()) throw Error(Failure::input, mistakes);
  return {capabilities.begin(), capabilities.end()};
}

}  // namespace cuship::cuda
