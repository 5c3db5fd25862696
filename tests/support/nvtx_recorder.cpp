// An NVTX tool, loaded through NVTX_INJECTION64_PATH, that prints each range to stdout.
#define NVTX_NO_IMPL
#include <nvtx3/nvToolsExt.h>

#include <iostream>
#include <list>
#include <string>
#include <vector>

namespace {

std::list<std::string> registered;
std::string open_ranges;
std::vector<std::size_t> lengths;

const char* keep(const char* text) { return registered.emplace_back(text).c_str(); }
const char* register_string(const char* /*domain*/, const char* text) { return keep(text); }

int push(const char* domain, const nvtxEventAttributes_t* attributes) {
  lengths.push_back(open_ranges.size());
  open_ranges += " > ";
  open_ranges += attributes->messageType == NVTX_MESSAGE_TYPE_REGISTERED
                     ? reinterpret_cast<const char*>(attributes->message.registered)
                     : "(not registered)";
  std::cout << "nvtx " << domain << open_ranges << '\n';
  if (attributes->colorType == NVTX_COLOR_ARGB) {
    std::cout << "colour " << attributes->color << open_ranges << '\n';
  }
  return 0;
}

int pop(const char* /*domain*/) {
  open_ranges.resize(lengths.back());
  lengths.pop_back();
  return 0;
}

}  // namespace

extern "C" int InitializeInjectionNvtx2(NvtxGetExportTableFunc_t get_export_table) {
  const auto* callbacks =
      static_cast<const NvtxExportTableCallbacks*>(get_export_table(NVTX_ETID_CALLBACKS));
  NvtxFunctionTable table = nullptr;
  unsigned size = 0;
  if (callbacks->GetModuleFunctionTable(NVTX_CB_MODULE_CORE2, &table, &size) == 0) return 0;
  const auto set = [&](int id, auto* function) {
    *table[id] = reinterpret_cast<NvtxFunctionPointer>(function);
  };
  set(NVTX_CBID_CORE2_DomainCreateA, keep);
  set(NVTX_CBID_CORE2_DomainRegisterStringA, register_string);
  set(NVTX_CBID_CORE2_DomainRangePushEx, push);
  set(NVTX_CBID_CORE2_DomainRangePop, pop);
  return 1;
}
