/* The pass through the header, with good and bad arguments. A shader with one f32 addition, which
 * declares DenormPreserve, comes on standard input. */
#include <assert.h>
#include <stdio.h>
#include <string.h>
#include <subnormal.h>
#include <vulkan/vulkan_core.h>

#define OK(call) assert((call) == SUBNORMAL_OK)
#define FAILS(error, call) assert((call) == SUBNORMAL_ERROR_##error)

static uint32_t words[4096];
static size_t count;

/* Lowers, and checks that the result goes with the status. */
static SubnormalStatus lower(const uint32_t *module, size_t length, const SubnormalOptions *options) {
    SubnormalResult *result = (SubnormalResult *)words;
    SubnormalStatus status = subnormal_lower(module, length, options, &result);
    if (status >= SUBNORMAL_ERROR_POINTER && status <= SUBNORMAL_ERROR_VALUE) assert(!result);
    else assert(*result->message && !result->words == !!status && !result->report_json == !!status);
    subnormal_result_free(result);
    return status;
}

static void the_target_decides_what_is_lowered(void) {
    VkPhysicalDeviceFloatControlsProperties reported = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_32_BIT_ONLY,
        .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
        .shaderDenormPreserveFloat16 = VK_TRUE,
        .shaderRoundingModeRTZFloat32 = VK_TRUE,
    };
    SubnormalOptions options = SUBNORMAL_OPTIONS_INIT;
    options.flags = SUBNORMAL_DECLARED_ONLY;
    for (VkBool32 native = 0; native < 2; native++) {
        reported.shaderDenormPreserveFloat32 = native;
        OK(subnormal_target_from_vulkan(&reported, &options.target));
        assert(options.target == (SUBNORMAL_TARGET_INDEPENDENT_DENORM | SUBNORMAL_TARGET_ROUND_ZERO |
                                  SUBNORMAL_TARGET_FLOAT64 | SUBNORMAL_TARGET_HALF_DENORM_PRESERVE |
                                  SUBNORMAL_TARGET_WIDE_MULTIPLY | native * SUBNORMAL_TARGET_DENORM_PRESERVE));
        bool needed;
        SubnormalResult *result;
        OK(subnormal_needs_lowering(words, count, &options, &needed));
        OK(subnormal_lower(words, count, &options, &result));
        assert(needed == !native && result->changed == needed && strstr(result->report_json, "format_version"));
        if (native) assert(result->word_count == count && memcmp(result->words, words, 4 * count) == 0);
        else assert(result->word_count > count && result->exact == 1 && result->subnormal_safe + result->native == 0);
        subnormal_result_free(result);
    }
    FAILS(POINTER, subnormal_target_from_vulkan(NULL, &options.target));
    FAILS(POINTER, subnormal_target_from_vulkan(&reported, NULL));
    reported.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES;
    FAILS(VALUE, subnormal_target_from_vulkan(&reported, &options.target));
}

enum { OP_EXECUTION_MODE = 4 << 16 | 16, DENORM_PRESERVE = 4459, RTE = 4462, RTZ = 4463 };

/* Where a module declares a mode for a width, or 0. */
static size_t find_mode(const uint32_t *module, size_t length, uint32_t mode, uint32_t width) {
    for (size_t at = 5; at < length; at += module[at] >> 16)
        if (module[at] == OP_EXECUTION_MODE && module[at + 2] == mode && module[at + 3] == width) return at;
    return 0;
}

/* Intel's hardware has both rounding modes, but only one at a time for all widths. */
static void tied_widths_get_one_rounding_mode(void) {
    VkPhysicalDeviceFloatControlsProperties intel = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES,
        .denormBehaviorIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_ALL,
        .roundingModeIndependence = VK_SHADER_FLOAT_CONTROLS_INDEPENDENCE_NONE,
        .shaderSignedZeroInfNanPreserveFloat32 = VK_TRUE,
        .shaderDenormPreserveFloat32 = VK_TRUE,
        .shaderRoundingModeRTEFloat16 = VK_TRUE,
        .shaderRoundingModeRTEFloat32 = VK_TRUE,
        .shaderRoundingModeRTZFloat16 = VK_TRUE,
        .shaderRoundingModeRTZFloat32 = VK_TRUE,
    };
    SubnormalOptions options = SUBNORMAL_OPTIONS_INIT;
    options.flags = SUBNORMAL_DECLARED_ONLY;
    OK(subnormal_target_from_vulkan(&intel, &options.target));

    static uint32_t mixed[4096 + 8];
    size_t at = find_mode(words, count, DENORM_PRESERVE, 32);
    const uint32_t entry = words[at + 1], modes[] = {OP_EXECUTION_MODE, entry, RTE, 32, OP_EXECUTION_MODE, entry, RTZ, 16};
    memcpy(mixed, words, 4 * at);
    memcpy(mixed + at, modes, sizeof modes);
    memcpy(mixed + at + 8, words + at, 4 * (count - at));

    bool needed;
    SubnormalResult *result;
    OK(subnormal_needs_lowering(mixed, count + 8, &options, &needed));
    OK(subnormal_lower(mixed, count + 8, &options, &result));
    assert(needed && result->exact == 1 && strstr(result->report_json, "\"round\":\"nearest\""));
    assert(!find_mode(result->words, result->word_count, RTE, 32));
    assert(find_mode(result->words, result->word_count, RTZ, 32) && find_mode(result->words, result->word_count, RTZ, 16));
    subnormal_result_free(result);
}

static void options_can_grow(void) {
    struct { SubnormalOptions known; uint32_t later; } newer = {SUBNORMAL_OPTIONS_INIT, 0};
    newer.known.size = sizeof newer;
    OK(lower(words, count, &newer.known));
    newer.later = 1;
    FAILS(VALUE, lower(words, count, &newer.known));
    newer.known.size = sizeof newer.known - 4;
    FAILS(SIZE, lower(words, count, &newer.known));
}

static void bad_arguments_give_codes(void) {
    const SubnormalOptions defaults = SUBNORMAL_OPTIONS_INIT;
    bool needed;
    FAILS(POINTER, lower(NULL, count, &defaults));
    FAILS(POINTER, lower((uint32_t *)((char *)words + 2), count, &defaults));
    FAILS(POINTER, lower(words, count, NULL));
    FAILS(POINTER, subnormal_lower(words, count, &defaults, NULL));
    FAILS(POINTER, subnormal_needs_lowering(words, count, &defaults, NULL));
    FAILS(POINTER, subnormal_needs_lowering(NULL, count, &defaults, &needed));
    FAILS(SIZE, lower(words, (size_t)-1, &defaults));
    FAILS(LIMIT, lower(words, (size_t)1 << 28, &defaults));
    FAILS(INVALID_MODULE, lower(words, 0, &defaults));
    FAILS(INVALID_MODULE, lower(words, 6, &defaults));
    FAILS(INVALID_MODULE, lower(words + 1, count - 1, &defaults));
    FAILS(INVALID_MODULE, subnormal_needs_lowering(words + 1, count - 1, &defaults, &needed));
    for (size_t field = 1; field < sizeof defaults / 4; field++) {
        SubnormalOptions options = defaults;
        ((uint32_t *)&options)[field] = 1u << 30;
        FAILS(VALUE, lower(words, count, &options));
    }
    SubnormalOptions unfit = {.size = sizeof unfit, .target = SUBNORMAL_TARGET_WIDE_MULTIPLY, .strategy = SUBNORMAL_STRATEGY_SCALED};
    FAILS(STRATEGY, lower(words, count, &unfit));
    assert(strstr(subnormal_status_text(SUBNORMAL_ERROR_POINTER), "null") && *subnormal_status_text(-1));
}

int main(void) {
    count = fread(words, 4, sizeof words / 4, stdin);
    the_target_decides_what_is_lowered();
    tied_widths_get_one_rounding_mode();
    options_can_grow();
    bad_arguments_give_codes();
    puts(subnormal_version());
    return 0;
}
