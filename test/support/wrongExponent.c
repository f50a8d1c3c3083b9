/* A faulty Vulkan driver for tests. It passes everything on to the driver in $SOUND_DRIVER, but compiles each
 * shader's e^x as 2^x. Matrix products stay right, and attention is wrong without any error. */
#include <dlfcn.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  int32_t type;
  const void *next;
  uint32_t flags;
  size_t size;
  const uint32_t *code;
} ShaderInfo;

typedef void *(*Lookup)(void *, const char *);

/* From the SPIR-V and GLSL.std.450 specifications. */
enum { HEADER_WORDS = 5, OP_EXT_INST = 12, EXP = 27, EXP2 = 29 };

static Lookup device_lookup;
static int (*create_shader)(void *, const ShaderInfo *, const void *, void *);

static void *sound(const char *name) { return dlsym(dlopen(getenv("SOUND_DRIVER"), RTLD_NOW), name); }

static int create_wrong_shader(void *device, const ShaderInfo *info, const void *allocator, void *shader) {
  uint32_t *code = memcpy(malloc(info->size), info->code, info->size);
  for (size_t at = HEADER_WORDS; at < info->size / 4; at += code[at] >> 16)
    if ((code[at] & 0xffff) == OP_EXT_INST && code[at + 4] == EXP) code[at + 4] = EXP2;
  ShaderInfo wrong = *info;
  wrong.code = code;
  int result = create_shader(device, &wrong, allocator, shader);
  free(code);
  return result;
}

static void *wrong_device_lookup(void *device, const char *name) {
  if (strcmp(name, "vkCreateShaderModule")) return device_lookup(device, name);
  create_shader = device_lookup(device, name);
  return create_wrong_shader;
}

void *vk_icdGetInstanceProcAddr(void *instance, const char *name) {
  void *found = ((Lookup)sound("vk_icdGetInstanceProcAddr"))(instance, name);
  if (!found || strcmp(name, "vkGetDeviceProcAddr")) return found;
  device_lookup = found;
  return wrong_device_lookup;
}

int vk_icdNegotiateLoaderICDInterfaceVersion(uint32_t *version) {
  if (*version > 5) *version = 5;
  return ((int (*)(uint32_t *))sound("vk_icdNegotiateLoaderICDInterfaceVersion"))(version);
}
