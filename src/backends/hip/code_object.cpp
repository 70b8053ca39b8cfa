#include "backends/hip/code_object.hpp"

#if __has_include(<amd_comgr/amd_comgr.h>)
#include <amd_comgr/amd_comgr.h>
#else
#include <amd_comgr.h>
#endif

#include <memory>
#include <optional>

#include "core/fail.hpp"

namespace ferry::detail::gpu {
namespace {

void check_comgr(amd_comgr_status_t status) {
  if (status != AMD_COMGR_STATUS_SUCCESS)
    fail("reading the notes of a HIP program failed with the status {}", static_cast<int>(status));
}

/// Owns a handle.
template <class Handle, amd_comgr_status_t (*Release)(Handle)>
struct comgr_object {
  comgr_object() = default;
  comgr_object(comgr_object&& other) noexcept : handle(std::exchange(other.handle, {})) {}
  comgr_object& operator=(comgr_object&&) = delete;
  ~comgr_object() {
    if (handle.handle != 0) Release(handle);
  }

  Handle handle{};
};

using note = comgr_object<amd_comgr_metadata_node_t, amd_comgr_destroy_metadata>;

std::optional<note> member_of(const note& map, const char* key) {
  note found;
  if (amd_comgr_metadata_lookup(map.handle, key, &found.handle) != AMD_COMGR_STATUS_SUCCESS) return {};
  return found;
}

/// None if the map has no such key.
std::vector<note> list_in(const note& map, const char* key) {
  const std::optional<note> list = member_of(map, key);
  std::size_t size = 0;
  if (list) check_comgr(amd_comgr_get_metadata_list_size(list->handle, &size));
  std::vector<note> items(size);
  for (std::size_t i = 0; list && i < size; ++i)
    check_comgr(amd_comgr_index_list_metadata(list->handle, i, &items[i].handle));
  return items;
}

std::string text_in(const note& map, const char* key) {
  const std::optional<note> value = member_of(map, key);
  if (!value) fail("the notes of a HIP program lack \"{}\"", key);
  std::size_t size = 0;
  check_comgr(amd_comgr_get_metadata_string(value->handle, &size, nullptr));
  std::string text(size, '\0');
  check_comgr(amd_comgr_get_metadata_string(value->handle, &size, text.data()));
  return text.substr(0, text.find('\0'));
}

}  // namespace

std::vector<std::size_t> parameter_sizes_in(const std::string& code, const std::string& kernel) {
  comgr_object<amd_comgr_data_t, amd_comgr_release_data> data;
  check_comgr(amd_comgr_create_data(AMD_COMGR_DATA_KIND_EXECUTABLE, &data.handle));
  check_comgr(amd_comgr_set_data(data.handle, code.size(), code.data()));
  note all;
  check_comgr(amd_comgr_get_data_metadata(data.handle, &all.handle));
  for (const note& each : list_in(all, "amdhsa.kernels")) {
    if (text_in(each, ".name") != kernel) continue;
    std::vector<std::size_t> sizes;
    for (const note& argument : list_in(each, ".args"))
      if (!text_in(argument, ".value_kind").starts_with("hidden_"))
        sizes.push_back(std::stoul(text_in(argument, ".size")));
    return sizes;
  }
  fail("the notes of a HIP program have no kernel named \"{}\"", kernel);
}

}  // namespace ferry::detail::gpu
