/* An ordinary Vulkan program. Only its route `settings` knows of the layer.
 *
 *   program ROUTE MINOR SHADER.spv WORD...   runs the shader on the hex words, and prints them
 *   program compile MINOR SHADER.spv         only makes a pipeline
 *   program stress MINOR SHADER.spv          makes modules on many threads, and prints heap growth
 *
 * ROUTE is how the code reaches the driver: module, chained or object. Three more use a module: atomic
 * enables float atomics, doubles needs shaderFloat64, and settings asks the layer to preserve.
 * MINOR is the x of Vulkan 1.x.
 */
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

#define CHECK(call)                                        \
    do {                                                   \
        VkResult result = (call);                          \
        if (result != VK_SUCCESS) {                        \
            fprintf(stderr, "%s: %d\n", #call, result);    \
            exit(1);                                       \
        }                                                  \
    } while (0)
#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

/* VK_EXT_shader_object, which is newer than some distributions' headers. */
enum { OBJECT_FEATURES = 1000482000, OBJECT_INFO = 1000482002, CODE_TYPE_SPIRV = 1 };
typedef struct { int sType; void *pNext; VkBool32 shaderObject; } ObjectFeatures;
typedef struct {
    int sType; const void *pNext; VkFlags flags, stage, nextStage; int codeType;
    size_t codeSize; const void *pCode; const char *pName;
    uint32_t setLayoutCount; const VkDescriptorSetLayout *pSetLayouts;
    uint32_t pushConstantRangeCount; const void *pPushConstantRanges, *pSpecializationInfo;
} ObjectInfo;
typedef VkResult (*CreateObjects)(VkDevice, uint32_t, const ObjectInfo *, const void *, uint64_t *);
typedef void (*BindObjects)(VkCommandBuffer, uint32_t, const VkFlags *, const uint64_t *);
typedef void (*DestroyObject)(VkDevice, uint64_t, const void *);

/* VK_EXT_layer_settings, likewise. */
enum { SETTINGS_INFO = 1000496000, SETTING_STRING = 7 };
typedef struct { const char *pLayerName, *pSettingName; int type; uint32_t valueCount; const void *pValues; } Setting;
typedef struct { int sType; const void *pNext; uint32_t settingCount; const Setting *pSettings; } SettingsInfo;

static const char *route;
static uint32_t minor, code[1 << 14];
static VkShaderModuleCreateInfo module_info = {TYPE(SHADER_MODULE_CREATE_INFO), .pCode = code};

static int by(const char *name) { return strcmp(route, name) == 0; }

typedef struct { VkInstance instance; VkPhysicalDevice physical; VkDevice device; } Gpu;

static Gpu open_gpu(void) {
    Gpu gpu;
    VkApplicationInfo about = {TYPE(APPLICATION_INFO), .apiVersion = VK_MAKE_API_VERSION(0, 1, minor, 0)};
    VkInstanceCreateInfo instance = {TYPE(INSTANCE_CREATE_INFO), .pApplicationInfo = &about};
    Setting preserve = {"VK_LAYER_SUBNORMAL_float_controls", "denorm", SETTING_STRING, 1, (const char *[]){"preserve"}};
    SettingsInfo settings = {SETTINGS_INFO, NULL, 1, &preserve};
    if (by("settings")) instance.pNext = &settings;
    CHECK(vkCreateInstance(&instance, NULL, &gpu.instance));
    uint32_t one = 1;
    CHECK(vkEnumeratePhysicalDevices(gpu.instance, &one, &gpu.physical));

    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1, .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO), .queueCreateInfoCount = 1, .pQueueCreateInfos = &queue};
    const char *for_libraries[] = {"VK_KHR_pipeline_library", "VK_EXT_graphics_pipeline_library"};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), .graphicsPipelineLibrary = VK_TRUE};
    const char *for_objects[] = {"VK_EXT_shader_object"};
    ObjectFeatures objects = {OBJECT_FEATURES, NULL, VK_TRUE};
    const char *for_atomics[] = {"VK_EXT_shader_atomic_float"};
    VkPhysicalDeviceShaderAtomicFloatFeaturesEXT atomics = {
        TYPE(PHYSICAL_DEVICE_SHADER_ATOMIC_FLOAT_FEATURES_EXT), .shaderBufferFloat32AtomicAdd = VK_TRUE};
    VkPhysicalDeviceFeatures2 all = {TYPE(PHYSICAL_DEVICE_FEATURES_2)};
    VkPhysicalDeviceVulkan11Features newer = {TYPE(PHYSICAL_DEVICE_VULKAN_1_1_FEATURES), .pNext = &all};
    if (by("doubles")) {
        /* Each version of Vulkan has its own usual way. */
        if (minor == 0) vkGetPhysicalDeviceFeatures(gpu.physical, &all.features);
        else vkGetPhysicalDeviceFeatures2(gpu.physical, &all);
        if (!all.features.shaderFloat64) {
            fputs("this device has no doubles\n", stderr);
            exit(1);
        }
        all.features = (VkPhysicalDeviceFeatures){.shaderFloat64 = VK_TRUE};
        if (minor == 0) device.pEnabledFeatures = &all.features;
        else device.pNext = minor == 1 ? (void *)&all : &newer;
    } else if (by("atomic")) {
        device.pNext = &atomics;
        device.enabledExtensionCount = 1;
        device.ppEnabledExtensionNames = for_atomics;
    } else if (by("chained")) {
        device.pNext = &libraries;
        device.enabledExtensionCount = 2;
        device.ppEnabledExtensionNames = for_libraries;
    } else if (by("object")) {
        device.pNext = &objects;
        device.enabledExtensionCount = 1;
        device.ppEnabledExtensionNames = for_objects;
    }
    CHECK(vkCreateDevice(gpu.physical, &device, NULL, &gpu.device));
    return gpu;
}

static void close_gpu(Gpu gpu) {
    vkDestroyDevice(gpu.device, NULL);
    vkDestroyInstance(gpu.instance, NULL);
}

static VkPipeline make_pipeline(VkDevice device, VkPipelineLayout layout) {
    VkComputePipelineCreateInfo info = {
        TYPE(COMPUTE_PIPELINE_CREATE_INFO), .layout = layout,
        .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), .stage = VK_SHADER_STAGE_COMPUTE_BIT, .pName = "main"}};
    VkSpecializationInfo scale = {1, &(VkSpecializationMapEntry){3, 0, sizeof(double)}, sizeof(double), &(double){0.3}};
    if (by("doubles")) info.stage.pSpecializationInfo = &scale;
    if (by("chained")) info.stage.pNext = &module_info;
    else CHECK(vkCreateShaderModule(device, &module_info, NULL, &info.stage.module));
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    vkDestroyShaderModule(device, info.stage.module, NULL);
    return pipeline;
}

static const VkDescriptorType storage = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
static const VkFlags stage = VK_SHADER_STAGE_COMPUTE_BIT;

/* The layout of a pipeline with one storage buffer, and that of its one set. */
static VkPipelineLayout make_layout(VkDevice device, VkDescriptorSetLayout *set_layout) {
    VkDescriptorSetLayoutCreateInfo set_layout_info = {
        TYPE(DESCRIPTOR_SET_LAYOUT_CREATE_INFO), .bindingCount = 1,
        .pBindings = &(VkDescriptorSetLayoutBinding){0, storage, 1, stage, NULL}};
    CHECK(vkCreateDescriptorSetLayout(device, &set_layout_info, NULL, set_layout));
    VkPipelineLayout layout;
    VkPipelineLayoutCreateInfo layout_info = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .setLayoutCount = 1, .pSetLayouts = set_layout};
    CHECK(vkCreatePipelineLayout(device, &layout_info, NULL, &layout));
    return layout;
}

static void compile(VkDevice device) {
    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout = make_layout(device, &set_layout);
    vkDestroyPipeline(device, make_pipeline(device, layout), NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
}

static void compute(VkDevice device, uint32_t count, char **operands) {
    VkBuffer buffer;
    VkBufferCreateInfo buffer_info = {TYPE(BUFFER_CREATE_INFO), .size = 4 * count, .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT};
    CHECK(vkCreateBuffer(device, &buffer_info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, buffer, &needs);
    /* On the CPU drivers that the tests use, memory type 0 is host-coherent. */
    VkDeviceMemory memory;
    VkMemoryAllocateInfo memory_info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = needs.size};
    CHECK(vkAllocateMemory(device, &memory_info, NULL, &memory));
    CHECK(vkBindBufferMemory(device, buffer, memory, 0));
    uint32_t *words;
    CHECK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, (void **)&words));
    for (uint32_t i = 0; i < count; i++) words[i] = strtoul(operands[i], NULL, 16);

    VkDescriptorSetLayout set_layout;
    VkPipelineLayout layout = make_layout(device, &set_layout);
    VkDescriptorPool sets;
    VkDescriptorPoolCreateInfo sets_info = {
        TYPE(DESCRIPTOR_POOL_CREATE_INFO), .maxSets = 1, .poolSizeCount = 1, .pPoolSizes = &(VkDescriptorPoolSize){storage, 1}};
    CHECK(vkCreateDescriptorPool(device, &sets_info, NULL, &sets));
    VkDescriptorSet set;
    VkDescriptorSetAllocateInfo set_info = {
        TYPE(DESCRIPTOR_SET_ALLOCATE_INFO), .descriptorPool = sets, .descriptorSetCount = 1, .pSetLayouts = &set_layout};
    CHECK(vkAllocateDescriptorSets(device, &set_info, &set));
    VkWriteDescriptorSet write = {
        TYPE(WRITE_DESCRIPTOR_SET), .dstSet = set, .descriptorCount = 1, .descriptorType = storage,
        .pBufferInfo = &(VkDescriptorBufferInfo){buffer, 0, VK_WHOLE_SIZE}};
    vkUpdateDescriptorSets(device, 1, &write, 0, NULL);

    VkCommandPool pool;
    CHECK(vkCreateCommandPool(device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL, &pool));
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo commands_info = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = pool, .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(device, &commands_info, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    VkPipeline pipeline = VK_NULL_HANDLE;
    uint64_t object = 0;
    if (by("object")) {
        ObjectInfo info = {
            OBJECT_INFO, .stage = stage, .codeType = CODE_TYPE_SPIRV, .codeSize = module_info.codeSize,
            .pCode = code, .pName = "main", .setLayoutCount = 1, .pSetLayouts = &set_layout};
        CHECK(((CreateObjects)vkGetDeviceProcAddr(device, "vkCreateShadersEXT"))(device, 1, &info, NULL, &object));
        ((BindObjects)vkGetDeviceProcAddr(device, "vkCmdBindShadersEXT"))(commands, 1, &stage, &object);
    } else {
        pipeline = make_pipeline(device, layout);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    }
    vkCmdBindDescriptorSets(commands, VK_PIPELINE_BIND_POINT_COMPUTE, layout, 0, 1, &set, 0, NULL);
    vkCmdDispatch(commands, count / 2, 1, 1);
    VkMemoryBarrier to_host = {TYPE(MEMORY_BARRIER), .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT, .dstAccessMask = VK_ACCESS_HOST_READ_BIT};
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &to_host, 0, NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VkSubmitInfo submit = {TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands};
    CHECK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    for (uint32_t i = 0; i < count; i++) printf("%08X\n", words[i]);

    vkDestroyCommandPool(device, pool, NULL);
    if (object) ((DestroyObject)vkGetDeviceProcAddr(device, "vkDestroyShaderEXT"))(device, object, NULL);
    vkDestroyPipeline(device, pipeline, NULL);
    vkDestroyDescriptorPool(device, sets, NULL);
    vkDestroyPipelineLayout(device, layout, NULL);
    vkDestroyDescriptorSetLayout(device, set_layout, NULL);
    vkDestroyBuffer(device, buffer, NULL);
    vkFreeMemory(device, memory, NULL);
}

enum { THREADS = 8, WARM_UP = 10, MODULES = 10000 };
static pthread_barrier_t step;

static void make_modules(VkDevice device, int count) {
    for (int i = 0; i < count; i++) {
        VkShaderModule module;
        CHECK(vkCreateShaderModule(device, &module_info, NULL, &module));
        vkDestroyShaderModule(device, module, NULL);
    }
}

/* Waits for every thread, and then for one of them to note the size of the heap. */
static void note_heap(long *bytes) {
    if (pthread_barrier_wait(&step) == PTHREAD_BARRIER_SERIAL_THREAD) {
        struct mallinfo2 heap = mallinfo2();
        *bytes = heap.uordblks + heap.hblkhd;
    }
    pthread_barrier_wait(&step);
}

static long heap_before, heap_after;

/* Uses the shared device, or with none an instance and a device of its own. */
static void *worker(void *shared) {
    Gpu gpu = shared ? *(Gpu *)shared : open_gpu();
    make_modules(gpu.device, WARM_UP);
    note_heap(&heap_before);
    make_modules(gpu.device, MODULES / THREADS);
    note_heap(&heap_after);
    if (!shared) close_gpu(gpu);
    return NULL;
}

static void stress(Gpu *shared) {
    pthread_t threads[THREADS];
    pthread_barrier_init(&step, NULL, THREADS);
    for (int i = 0; i < THREADS; i++) pthread_create(&threads[i], NULL, worker, i % 2 ? shared : NULL);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    printf("%ld\n", heap_after - heap_before);
}

int main(int argc, char **argv) {
    FILE *file = argc > 3 ? fopen(argv[3], "rb") : NULL;
    if (!file) return 2;
    module_info.codeSize = fread(code, 1, sizeof code, file);
    fclose(file);
    route = argv[1];
    minor = atoi(argv[2]);

    Gpu gpu = open_gpu();
    if (by("stress")) stress(&gpu);
    else if (by("compile")) compile(gpu.device);
    else compute(gpu.device, argc - 4, argv + 4);
    close_gpu(gpu);
    return 0;
}
