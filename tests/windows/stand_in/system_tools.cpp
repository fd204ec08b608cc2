#include "parts.hpp"

namespace cuship::stand_in {

/// Lists the Build Tools in installations.txt, which the real one leaves out unless asked for every product.
int vswhere(const Strings& arguments) {
  if (after(arguments, "-property") != "installationPath" || !has(arguments, "-utf8")) return 87;
  if (after(arguments, "-products") == "*") print(read_file(beside("installations.txt")));
  return 0;
}

/// Keeps Defender's two lists in files. It recognises the commands; it does not interpret PowerShell.
int powershell(const Strings& arguments) {
  const std::string script = after(arguments, "-Command");
  const fs::path file = beside(contains(script, "ExclusionProcess") ? "ExclusionProcess" : "ExclusionPath");
  Strings list = fs::exists(file) ? split(read_file(file), "\n") : Strings{};
  const Strings paths = split(get_env("CUSHIP_PATHS").value_or(""), "|");
  log("powershell " + script);
  if (contains(script, "Get-MpPreference")) {
    for (std::size_t i = 0; i < paths.size(); ++i)
      print(has(list, paths[i]) ? "" : std::to_string(i) + "\r\n");
    return 0;
  }
  if (fs::exists(beside("not-administrator"))) {
    print("You don't have enough permissions to perform the requested operation.\r\n");
    return 1;
  }
  std::erase_if(list, [&](const std::string& path) { return has(paths, path); });
  if (contains(script, "Add-MpPreference")) list.insert(list.end(), paths.begin(), paths.end());
  write_file(file, join(list, "\n"));
  return 0;
}

/// Installs the folder `package`.
int micromamba(const Strings& arguments) {
  log("micromamba " + join(arguments, " "));
  fs::copy(beside("package"), to_path(after(arguments, "--prefix")), fs::copy_options::recursive);
  return 0;
}

}  // namespace cuship::stand_in
