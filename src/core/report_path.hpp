// Names for the files that several processes would otherwise all write.
#pragma once

#include <cstdlib>
#include <filesystem>
#include <string>

namespace ferry::detail {

/// FILE.json becomes FILE.TAG.json.
inline std::string tagged_path(std::filesystem::path path, const std::string& tag) {
  return path.replace_extension(tag + path.extension().string());
}

/// Null unless an MPI launcher started the process.
inline const char* rank_from_launcher() {
  for (const char* variable : {"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK"})
    if (const char* rank = std::getenv(variable)) return rank;  // NOLINT(concurrency-mt-unsafe)
  return nullptr;
}

inline std::string path_for_this_rank(const std::string& path) {
  const char* rank = rank_from_launcher();
  return rank != nullptr ? tagged_path(path, rank) : path;
}

}  // namespace ferry::detail
