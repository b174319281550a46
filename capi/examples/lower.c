/* Lowers a shader as a driver would: only if it asks for a mode that the hardware lacks.
 *
 *   cc lower.c $(pkg-config --cflags --libs subnormal) -o lower && ./lower in.spv out.spv
 */
#include <stdio.h>
#include <stdlib.h>
#include <subnormal.h>
#include <vulkan/vulkan_core.h>

/* Hardware that rounds to nearest and keeps infinities, but has no control over subnormals. */
static const VkPhysicalDeviceFloatControlsProperties hardware = {
    .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
    .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
    .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
    .shaderRoundingModeRTEFloat32 = VK_TRUE,
    .shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE,
};

static uint32_t *read_words(const char *path, size_t *count) {
    FILE *file = fopen(path, "rb");
    if (!file) return NULL;
    long bytes = fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    uint32_t *words = bytes >= 0 ? malloc((size_t)bytes + 1) : NULL;
    rewind(file);
    if (words) *count = fread(words, sizeof *words, (size_t)bytes / sizeof *words, file);
    fclose(file);
    return words;
}

static bool write_words(const char *path, const uint32_t *words, size_t count) {
    FILE *file = fopen(path, "wb");
    bool written = file && fwrite(words, sizeof *words, count, file) == count;
    if (file && fclose(file) == 0 && written) return true;
    perror(path);
    return false;
}

int main(int argc, char **argv) {
    if (argc != 3) {
        fputs("usage: lower IN.spv OUT.spv\n", stderr);
        return 2;
    }
    size_t count = 0;
    uint32_t *words = read_words(argv[1], &count);
    if (!words) {
        perror(argv[1]);
        return 2;
    }

    SubnormalOptions options = SUBNORMAL_OPTIONS_INIT;
    options.flags = SUBNORMAL_DECLARED_ONLY;
    options.accuracy = SUBNORMAL_ACCURACY_VULKAN;
    SubnormalStatus status = subnormal_target_from_vulkan(&hardware, &options.target);

    SubnormalResult *result = NULL;
    if (status == SUBNORMAL_OK) status = subnormal_lower(words, count, &options, &result);
    fprintf(stderr, "%s\n", result ? result->message : subnormal_status_text(status));
    bool done = status == SUBNORMAL_OK && write_words(argv[2], result->words, result->word_count);

    subnormal_result_free(result);
    free(words);
    return done ? 0 : 2;
}
