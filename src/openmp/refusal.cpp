// Refuses a program before it starts if it names anything that this runtime lacks. A library that is loaded later meets
// the stubs instead, so no call ever reaches another runtime.
#include "openmp/refusal.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <set>
#include <span>
#include <string>

// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming): the linker's names
extern "C" const char __start_ferry_refusals[], __stop_ferry_refusals[];

namespace ferry::openmp {
namespace {

constexpr int status_of_refusal = 125;

std::string construct_of(std::string_view symbol) {
  // The first whose part is in the symbol.
  constexpr std::pair<std::string_view, std::string_view> known[] = {
      {"__kmpc_", "LLVM's or Intel's OpenMP runtime"},
      {"doacross", "ordered with depend"},
      {"ordered", "ordered"},
      {"cancel", "cancel"},
      {"reduction", "task reductions"},
      {"GOMP_target", "target"},
      {"GOMP_offload", "target"},
      {"GOMP_teams", "teams"},
      {"GOMP_scope", "scope"},
      {"fulfill_event", "task with detach"},
      {"GOMP_alloc", "allocate"},
      {"GOMP_free", "allocate"},
      {"GOMP_error", "error"},
      {"GOMP_warning", "error"},
      {"loop_start", "a loop with scan, task reductions or conditional lastprivate"},
      {"loop_ull_start", "a loop with scan, task reductions or conditional lastprivate"},
      {"sections2", "sections with task reductions or conditional lastprivate"},
      {"GOACC", "OpenACC"},
      {"acc_", "OpenACC"}};
  for (const auto& [part, construct] : known)
    if (symbol.find(part) != std::string_view::npos) return fmt::format("{} ({})", construct, symbol);
  return std::string{symbol};
}

bool is_a_runtime(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.starts_with("libgomp") || name.starts_with("libomp.") || name.starts_with("libiomp");
}

/// Adds the symbols that an object's relocations name, if they could be OpenMP's.
int add_imports(dl_phdr_info* object, std::size_t /*size*/, void* to) {
  const std::span segments{object->dlpi_phdr, object->dlpi_phnum};
  const auto dynamic = std::ranges::find(segments, ElfW(Word){PT_DYNAMIC}, &ElfW(Phdr)::p_type);
  if (dynamic == segments.end() || is_a_runtime(object->dlpi_name)) return 0;

  // NOLINTBEGIN(performance-no-int-to-ptr)
  ElfW(Addr) entries[DT_NUM] = {};
  for (const auto* each = reinterpret_cast<const ElfW(Dyn)*>(object->dlpi_addr + dynamic->p_vaddr);
       each->d_tag != DT_NULL; ++each)
    if (each->d_tag < DT_NUM) entries[each->d_tag] = each->d_un.d_ptr;
  // The loader has made most of these absolute.
  const auto address = [&](int tag) {
    return entries[tag] + (entries[tag] < object->dlpi_addr ? object->dlpi_addr : 0);
  };
  for (const auto& [table, bytes] : {std::pair{DT_JMPREL, DT_PLTRELSZ}, {DT_RELA, DT_RELASZ}}) {
    for (const auto& each :
         std::span{reinterpret_cast<const ElfW(Rela)*>(address(table)), entries[bytes] / sizeof(ElfW(Rela))}) {
      const ElfW(Sym)& symbol = reinterpret_cast<const ElfW(Sym)*>(address(DT_SYMTAB))[ELF64_R_SYM(each.r_info)];
      if (symbol.st_shndx != SHN_UNDEF || symbol.st_name == 0) continue;
      const std::string_view name = reinterpret_cast<const char*>(address(DT_STRTAB)) + symbol.st_name;
      for (const std::string_view prefix : {"GOMP_", "omp_", "GOACC_", "acc_", "__kmpc_"})
        if (name.starts_with(prefix)) static_cast<std::set<std::string>*>(to)->emplace(name);
    }
  }
  // NOLINTEND(performance-no-int-to-ptr)
  return 0;
}

[[gnu::constructor]] void refuse_what_is_imported() {
  std::set<std::string> imports;
  ::dl_iterate_phdr(add_imports, &imports);
  std::string lacking;
  for (const std::string& each : imports) {
    const auto* const found = static_cast<const char*>(::dlsym(RTLD_DEFAULT, each.c_str()));
    Dl_info owner{};
    if ((found >= __start_ferry_refusals && found < __stop_ferry_refusals) ||
        (::dladdr(found, &owner) != 0 && is_a_runtime(owner.dli_fname)))
      lacking += (lacking.empty() ? "" : ", ") + construct_of(each);
  }
  ::dlerror();  // NOLINT(concurrency-mt-unsafe): the program must not find an error of ours
  if (!lacking.empty()) refuse(lacking);
}

}  // namespace

void refuse(std::string_view construct) {
  give_up(fmt::format("the program needs {}, which Ferry's OpenMP lacks; run it without --openmp", construct));
}

void give_up(std::string_view cause) {
  static std::mutex first_caller;
  first_caller.lock();
  std::fflush(nullptr);
  std::fprintf(stderr, "ferry: %.*s\n", static_cast<int>(cause.size()), cause.data());
  ::_exit(status_of_refusal);
}

}  // namespace ferry::openmp

void ferry_refuse_symbol(const char* symbol) { ferry::openmp::refuse(ferry::openmp::construct_of(symbol)); }
