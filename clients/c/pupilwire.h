/* pupilwire: reads a pupiledge eye tracker, and encodes its commands.
 *
 * C99 or C++, with no heap and no floating point. docs/protocol.md explains each field.
 *
 *     static pupilwire_parser parser;   (all zeros is ready)
 *     pupilwire_sample sample;
 *     if (pupilwire_feed(&parser, byte) && pupilwire_read_sample(&parser, &sample)) ...
 */
#ifndef PUPILWIRE_H
#define PUPILWIRE_H

#include <stdbool.h>
#include <stdint.h>

#define PUPILWIRE_PROTOCOL_VERSION 1
#define PUPILWIRE_UNITS_PER_PX 32
#define PUPILWIRE_MAX_WIRE_BYTES 255
/* The parser keeps this much of a message. The rest is still checked by the CRC. */
#define PUPILWIRE_KEPT_BYTES 96
/* The most pixels of one preview chunk that it keeps: ask for no more. */
#define PUPILWIRE_MAX_PREVIEW_PIXELS 86
/* Room for any encoded command. */
#define PUPILWIRE_COMMAND_BYTES 24
#define PUPILWIRE_MAX_NAME_BYTES 16
/* In place of an error that has not been measured. */
#define PUPILWIRE_NO_ERROR 0xFFFF

enum pupilwire_type {
    PUPILWIRE_TYPE_SAMPLE = 0x01,
    PUPILWIRE_TYPE_STATUS = 0x02,
    PUPILWIRE_TYPE_REFUSAL = 0x10,
    PUPILWIRE_TYPE_INFO = 0x11,
    PUPILWIRE_TYPE_CONFIG = 0x12,
    PUPILWIRE_TYPE_TIME = 0x13,
    PUPILWIRE_TYPE_PREVIEW_CHUNK = 0x14,
    PUPILWIRE_TYPE_CALIBRATION = 0x15,
    PUPILWIRE_TYPE_TARGET_ERROR = 0x16,
    PUPILWIRE_TYPE_GET_INFO = 0x80,
    PUPILWIRE_TYPE_GET_CONFIG = 0x81,
    PUPILWIRE_TYPE_START_STREAM = 0x82,
    PUPILWIRE_TYPE_STOP_STREAM = 0x83,
    PUPILWIRE_TYPE_SET_RATE = 0x84,
    PUPILWIRE_TYPE_SET_ROI = 0x85,
    PUPILWIRE_TYPE_CLEAR_ROI = 0x86,
    PUPILWIRE_TYPE_SET_EXPOSURE = 0x87,
    PUPILWIRE_TYPE_SET_LED = 0x88,
    PUPILWIRE_TYPE_SAVE_SETTINGS = 0x89,
    PUPILWIRE_TYPE_SYNC_TIME = 0x8A,
    PUPILWIRE_TYPE_GET_PREVIEW = 0x8B,
    PUPILWIRE_TYPE_GET_CALIBRATION = 0x90,
    PUPILWIRE_TYPE_BEGIN_CALIBRATION = 0x91,
    PUPILWIRE_TYPE_ADD_TARGET = 0x92,
    PUPILWIRE_TYPE_FIT_CALIBRATION = 0x93,
    PUPILWIRE_TYPE_VALIDATE_TARGET = 0x94,
    PUPILWIRE_TYPE_SAVE_CALIBRATION = 0x95,
    PUPILWIRE_TYPE_CANCEL_CALIBRATION = 0x96,
    PUPILWIRE_TYPE_RECENTRE = 0x97,
    PUPILWIRE_TYPE_LOAD_PROFILE = 0x98,
    PUPILWIRE_TYPE_GET_TARGET_ERROR = 0x99
};

enum pupilwire_state {
    PUPILWIRE_STATE_TRACKING = 0,
    PUPILWIRE_STATE_EYE_CLOSED = 1,
    PUPILWIRE_STATE_LOST = 2,
    PUPILWIRE_STATE_FAULT = 3
};

enum pupilwire_method {
    PUPILWIRE_METHOD_NONE = 0,
    PUPILWIRE_METHOD_FCM = 1,
    PUPILWIRE_METHOD_GMM = 2,
    PUPILWIRE_METHOD_OTHER = 3
};

enum pupilwire_valid {
    PUPILWIRE_VALID_PUPIL = 1,
    PUPILWIRE_VALID_GAZE = 2,
    PUPILWIRE_VALID_DIAMETER = 4,
    PUPILWIRE_VALID_OPENNESS = 8
};

enum pupilwire_event {
    PUPILWIRE_EVENT_BLINK = 1,
    PUPILWIRE_EVENT_FIXATION = 2,
    PUPILWIRE_EVENT_SACCADE = 4
};

enum pupilwire_fault {
    PUPILWIRE_FAULT_CAMERA_STALLED = 1,
    PUPILWIRE_FAULT_CAMERA_FAILED = 2,
    PUPILWIRE_FAULT_PORT_LOST = 4,
    PUPILWIRE_FAULT_LINK_TOO_SLOW = 8,
    PUPILWIRE_FAULT_LED_FAILED = 16,
    PUPILWIRE_FAULT_THROTTLED = 32,
    PUPILWIRE_FAULT_UNDER_VOLTAGE = 64
};

enum pupilwire_led_state {
    PUPILWIRE_LED_STATE_OFF = 0,
    PUPILWIRE_LED_STATE_ON = 1,
    PUPILWIRE_LED_STATE_NOT_CONFIGURED = 2,
    PUPILWIRE_LED_STATE_OFF_FOR_FAULT = 3,
    PUPILWIRE_LED_STATE_PROBING = 4
};

enum pupilwire_calibration_state {
    PUPILWIRE_CALIBRATION_STATE_UNCALIBRATED = 0,
    PUPILWIRE_CALIBRATION_STATE_COLLECTING = 1,
    PUPILWIRE_CALIBRATION_STATE_FITTING = 2,
    PUPILWIRE_CALIBRATION_STATE_CALIBRATED = 3
};

enum pupilwire_reason {
    PUPILWIRE_REASON_UNKNOWN_COMMAND = 1,
    PUPILWIRE_REASON_MALFORMED = 2,
    PUPILWIRE_REASON_OUT_OF_RANGE = 3,
    PUPILWIRE_REASON_ROI_TOO_SMALL = 4,
    PUPILWIRE_REASON_ROI_OUTSIDE_FRAME = 5,
    PUPILWIRE_REASON_OVER_LED_CAP = 6,
    PUPILWIRE_REASON_UNSUPPORTED = 7,
    PUPILWIRE_REASON_BUSY = 8,
    PUPILWIRE_REASON_SAVE_FAILED = 9,
    PUPILWIRE_REASON_NO_IMAGE = 10,
    PUPILWIRE_REASON_NO_BANDWIDTH = 11,
    PUPILWIRE_REASON_NO_SUCH_EYE = 12,
    PUPILWIRE_REASON_OUT_OF_ORDER = 13,
    PUPILWIRE_REASON_NO_PUPIL = 14,
    PUPILWIRE_REASON_NO_FIXATION = 15,
    PUPILWIRE_REASON_TOO_FEW_TARGETS = 16,
    PUPILWIRE_REASON_TARGETS_IN_LINE = 17,
    PUPILWIRE_REASON_POOR_FIT = 18,
    PUPILWIRE_REASON_NOT_CALIBRATED = 19,
    PUPILWIRE_REASON_NO_GAZE = 20,
    PUPILWIRE_REASON_SLIPPED_TOO_FAR = 21,
    PUPILWIRE_REASON_BAD_NAME = 22,
    PUPILWIRE_REASON_NO_SUCH_PROFILE = 23,
    PUPILWIRE_REASON_BAD_PROFILE = 24,
    PUPILWIRE_REASON_OTHER_GEOMETRY = 25,
    PUPILWIRE_REASON_WORK_FAILED = 26
};

enum pupilwire_target_role {
    PUPILWIRE_TARGET_ROLE_FITTED = 0,
    PUPILWIRE_TARGET_ROLE_DROPPED = 1,
    PUPILWIRE_TARGET_ROLE_VALIDATION = 2
};

typedef struct {
    uint16_t sequence;
    uint32_t capture_time_us; /* mid-exposure; wraps */
    uint16_t age_us;
    uint8_t state, method, eye;
    uint8_t valid; /* use a field below only if its pupilwire_valid bit is set */
    uint8_t events;
    uint8_t boot_epoch, calibration_epoch;
    uint8_t confidence;                      /* 255 is 1 */
    int32_t x, y;                            /* 1/32 px */
    uint16_t radius, semi_major, semi_minor; /* 1/32 px */
    uint8_t angle;                           /* 180/256 degree */
    int16_t yaw, pitch;                      /* 0.01 degree, right and up */
    uint16_t diameter;                       /* micrometres */
    uint8_t openness;                        /* 255 is 1 */
} pupilwire_sample;

typedef struct {
    uint32_t boot_id, uptime_s;
    uint16_t width, height;
    uint16_t frame_rate_dhz, sample_rate_dhz; /* 0.1 Hz */
    uint32_t camera_drops, link_drops, rejected_messages;
    uint16_t faults;
    uint8_t streaming, led_state;
    uint16_t led_level; /* 10000 is fully on */
    uint8_t calibration_state;
    int16_t temperature_dc; /* 0.1 Celsius; -32768 if unknown */
} pupilwire_status;

typedef struct {
    uint16_t id;
    uint8_t command, reason;
} pupilwire_refusal;

typedef struct {
    uint16_t id;
    uint8_t protocol_version, firmware_major, firmware_minor, firmware_patch;
    uint32_t boot_id;
    uint8_t eyes;
    uint16_t width, height;
    uint16_t frame_rate_dhz; /* 0.1 Hz */
} pupilwire_info;

typedef struct {
    uint16_t id;
    uint8_t streaming;
    uint16_t rate_hz;
    uint16_t roi_x, roi_y, roi_width, roi_height;
    uint32_t exposure_us;
    uint16_t gain;               /* 100 is 1 */
    uint16_t led_level, led_cap; /* 10000 is fully on */
    uint8_t auto_exposure;
    uint8_t eye;
} pupilwire_config;

typedef struct {
    uint16_t id;
    uint32_t sent_us;
    uint16_t held_us;
} pupilwire_time;

typedef struct {
    uint16_t id, snapshot;
    uint8_t width, height, step;
    uint16_t offset;
    uint8_t length;
    const uint8_t *pixels; /* inside the parser: valid until it is fed again */
} pupilwire_preview_chunk;

typedef struct {
    uint16_t id;
    uint8_t state;
    uint16_t command_id;                 /* which command the next two are about */
    uint8_t busy, failure;               /* failure is a pupilwire_reason, or 0 */
    uint8_t calibrated_eyes, glint_eyes; /* a bit for each */
    uint8_t unsaved, targets, validations;
    uint16_t error, validation_error; /* 0.01 degree, or PUPILWIRE_NO_ERROR */
    char profile[PUPILWIRE_MAX_NAME_BYTES + 1];
} pupilwire_calibration;

typedef struct {
    uint16_t id;
    uint8_t count;
    int16_t yaw, pitch; /* 0.01 degree */
    uint16_t error;     /* 0.01 degree */
    uint8_t role;
} pupilwire_target_error;

typedef struct {
    uint8_t packet[PUPILWIRE_KEPT_BYTES];
    uint8_t length;     /* of the packet just completed, else 0 */
    uint8_t wire_count; /* bytes since the last delimiter */
    uint8_t block_left; /* bytes before the next COBS code */
    uint16_t last_two;  /* held back from the CRC, since they may be it */
    uint16_t crc;
    uint16_t rejected; /* damaged messages; wraps */
} pupilwire_parser;

/* ---- Parsing ---- */

static inline uint16_t pupilwire_crc_step(uint16_t crc, uint8_t byte) {
    /* CRC-16/CCITT-FALSE, a byte at a time without a table. */
    uint16_t top = (uint8_t)((crc >> 8) ^ byte);
    top = (uint16_t)(top ^ (top >> 4));
    return (uint16_t)((crc << 8) ^ (top << 12) ^ (top << 5) ^ top);
}

static inline void pupilwire_keep(pupilwire_parser *parser, uint8_t byte) {
    uint8_t index = (uint8_t)(parser->wire_count - 1);
    if (index < PUPILWIRE_KEPT_BYTES) parser->packet[index] = byte;
    parser->crc = index < 2 ? 0xFFFF : pupilwire_crc_step(parser->crc, (uint8_t)parser->last_two);
    parser->last_two = (uint16_t)(parser->last_two >> 8 | (uint16_t)byte << 8);
}

static inline uint8_t pupilwire_end_message(pupilwire_parser *parser) {
    const uint8_t framing = 3; /* the first COBS code and the CRC */
    uint8_t count = parser->wire_count;
    bool whole = count > framing && count < PUPILWIRE_MAX_WIRE_BYTES && parser->block_left == 0;
    parser->wire_count = parser->block_left = 0;
    if (!whole || parser->crc != parser->last_two) {
        if (count) parser->rejected++;
        return 0;
    }
    count = (uint8_t)(count - framing);
    parser->length = count < PUPILWIRE_KEPT_BYTES ? count : PUPILWIRE_KEPT_BYTES;
    return parser->packet[0];
}

/* Returns the type of the message that this byte completes, or 0. Read it before feeding more. */
static inline uint8_t pupilwire_feed(pupilwire_parser *parser, uint8_t byte) {
    parser->length = 0;
    if (byte == 0) return pupilwire_end_message(parser);
    if (parser->wire_count == PUPILWIRE_MAX_WIRE_BYTES) return 0;
    if (parser->block_left) {
        pupilwire_keep(parser, byte);
        parser->block_left--;
    } else {
        if (parser->wire_count) pupilwire_keep(parser, 0);
        parser->block_left = (uint8_t)(byte - 1);
    }
    parser->wire_count++;
    return 0;
}

/* Returns the fields of the message just completed, if it has this type and is long enough. */
static inline const uint8_t *pupilwire_fields(const pupilwire_parser *parser, uint8_t type,
                                              uint8_t size) {
    return parser->length > size && parser->packet[0] == type ? parser->packet + 1 : 0;
}

static inline uint8_t pupilwire_take_u8(const uint8_t **at) { return *(*at)++; }

static inline uint16_t pupilwire_take_u16(const uint8_t **at) {
    uint16_t low = pupilwire_take_u8(at);
    return (uint16_t)(low | (uint16_t)pupilwire_take_u8(at) << 8);
}

static inline uint32_t pupilwire_take_u32(const uint8_t **at) {
    uint32_t low = pupilwire_take_u16(at);
    return low | (uint32_t)pupilwire_take_u16(at) << 16;
}

static inline int16_t pupilwire_take_i16(const uint8_t **at) {
    return (int16_t)pupilwire_take_u16(at);
}

static inline int32_t pupilwire_take_i32(const uint8_t **at) {
    return (int32_t)pupilwire_take_u32(at);
}

/* Each reader returns false, and leaves *out alone, unless its message has just been completed. */

static inline bool pupilwire_read_sample(const pupilwire_parser *parser, pupilwire_sample *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_SAMPLE, 35);
    uint8_t summary, epochs;
    if (!at) return false;
    out->sequence = pupilwire_take_u16(&at);
    out->capture_time_us = pupilwire_take_u32(&at);
    out->age_us = pupilwire_take_u16(&at);
    summary = pupilwire_take_u8(&at);
    out->valid = pupilwire_take_u8(&at);
    out->events = pupilwire_take_u8(&at);
    epochs = pupilwire_take_u8(&at);
    out->confidence = pupilwire_take_u8(&at);
    out->x = pupilwire_take_i32(&at);
    out->y = pupilwire_take_i32(&at);
    out->radius = pupilwire_take_u16(&at);
    out->semi_major = pupilwire_take_u16(&at);
    out->semi_minor = pupilwire_take_u16(&at);
    out->angle = pupilwire_take_u8(&at);
    out->yaw = pupilwire_take_i16(&at);
    out->pitch = pupilwire_take_i16(&at);
    out->diameter = pupilwire_take_u16(&at);
    out->openness = pupilwire_take_u8(&at);
    out->state = summary & 3;
    out->method = summary >> 2 & 3;
    out->eye = summary >> 4 & 3;
    out->boot_epoch = epochs & 15;
    out->calibration_epoch = epochs >> 4;
    return true;
}

static inline bool pupilwire_read_status(const pupilwire_parser *parser, pupilwire_status *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_STATUS, 37);
    if (!at) return false;
    out->boot_id = pupilwire_take_u32(&at);
    out->uptime_s = pupilwire_take_u32(&at);
    out->width = pupilwire_take_u16(&at);
    out->height = pupilwire_take_u16(&at);
    out->frame_rate_dhz = pupilwire_take_u16(&at);
    out->sample_rate_dhz = pupilwire_take_u16(&at);
    out->camera_drops = pupilwire_take_u32(&at);
    out->link_drops = pupilwire_take_u32(&at);
    out->rejected_messages = pupilwire_take_u32(&at);
    out->faults = pupilwire_take_u16(&at);
    out->streaming = pupilwire_take_u8(&at);
    out->led_state = pupilwire_take_u8(&at);
    out->led_level = pupilwire_take_u16(&at);
    out->calibration_state = pupilwire_take_u8(&at);
    out->temperature_dc = pupilwire_take_i16(&at);
    return true;
}

static inline bool pupilwire_read_refusal(const pupilwire_parser *parser, pupilwire_refusal *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_REFUSAL, 4);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->command = pupilwire_take_u8(&at);
    out->reason = pupilwire_take_u8(&at);
    return true;
}

static inline bool pupilwire_read_info(const pupilwire_parser *parser, pupilwire_info *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_INFO, 17);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->protocol_version = pupilwire_take_u8(&at);
    out->firmware_major = pupilwire_take_u8(&at);
    out->firmware_minor = pupilwire_take_u8(&at);
    out->firmware_patch = pupilwire_take_u8(&at);
    out->boot_id = pupilwire_take_u32(&at);
    out->eyes = pupilwire_take_u8(&at);
    out->width = pupilwire_take_u16(&at);
    out->height = pupilwire_take_u16(&at);
    out->frame_rate_dhz = pupilwire_take_u16(&at);
    return true;
}

static inline bool pupilwire_read_config(const pupilwire_parser *parser, pupilwire_config *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_CONFIG, 25);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->streaming = pupilwire_take_u8(&at);
    out->rate_hz = pupilwire_take_u16(&at);
    out->roi_x = pupilwire_take_u16(&at);
    out->roi_y = pupilwire_take_u16(&at);
    out->roi_width = pupilwire_take_u16(&at);
    out->roi_height = pupilwire_take_u16(&at);
    out->exposure_us = pupilwire_take_u32(&at);
    out->gain = pupilwire_take_u16(&at);
    out->led_level = pupilwire_take_u16(&at);
    out->led_cap = pupilwire_take_u16(&at);
    out->auto_exposure = pupilwire_take_u8(&at);
    out->eye = pupilwire_take_u8(&at);
    return true;
}

static inline bool pupilwire_read_time(const pupilwire_parser *parser, pupilwire_time *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_TIME, 8);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->sent_us = pupilwire_take_u32(&at);
    out->held_us = pupilwire_take_u16(&at);
    return true;
}

static inline bool pupilwire_read_preview_chunk(const pupilwire_parser *parser,
                                                pupilwire_preview_chunk *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_PREVIEW_CHUNK, 9);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->snapshot = pupilwire_take_u16(&at);
    out->width = pupilwire_take_u8(&at);
    out->height = pupilwire_take_u8(&at);
    out->step = pupilwire_take_u8(&at);
    out->offset = pupilwire_take_u16(&at);
    out->pixels = at;
    out->length = (uint8_t)(parser->packet + parser->length - at);
    return true;
}

static inline bool pupilwire_read_calibration(const pupilwire_parser *parser,
                                              pupilwire_calibration *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_CALIBRATION, 32);
    uint8_t i;
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->state = pupilwire_take_u8(&at);
    out->command_id = pupilwire_take_u16(&at);
    out->busy = pupilwire_take_u8(&at);
    out->failure = pupilwire_take_u8(&at);
    out->calibrated_eyes = pupilwire_take_u8(&at);
    out->glint_eyes = pupilwire_take_u8(&at);
    out->unsaved = pupilwire_take_u8(&at);
    out->targets = pupilwire_take_u8(&at);
    out->validations = pupilwire_take_u8(&at);
    out->error = pupilwire_take_u16(&at);
    out->validation_error = pupilwire_take_u16(&at);
    for (i = 0; i < PUPILWIRE_MAX_NAME_BYTES; i++) out->profile[i] = (char)pupilwire_take_u8(&at);
    out->profile[i] = 0;
    return true;
}

static inline bool pupilwire_read_target_error(const pupilwire_parser *parser,
                                               pupilwire_target_error *out) {
    const uint8_t *at = pupilwire_fields(parser, PUPILWIRE_TYPE_TARGET_ERROR, 10);
    if (!at) return false;
    out->id = pupilwire_take_u16(&at);
    out->count = pupilwire_take_u8(&at);
    out->yaw = pupilwire_take_i16(&at);
    out->pitch = pupilwire_take_i16(&at);
    out->error = pupilwire_take_u16(&at);
    out->role = pupilwire_take_u8(&at);
    return true;
}

/* ---- Encoding ---- */

/* Commands are built in place, after the leading delimiter and the first COBS code. */
#define PUPILWIRE_PACKET_START 2

static inline void pupilwire_put_u8(uint8_t **at, uint8_t value) { *(*at)++ = value; }

static inline void pupilwire_put_u16(uint8_t **at, uint16_t value) {
    pupilwire_put_u8(at, (uint8_t)value);
    pupilwire_put_u8(at, (uint8_t)(value >> 8));
}

static inline void pupilwire_put_i16(uint8_t **at, int16_t value) {
    pupilwire_put_u16(at, (uint16_t)value);
}

static inline void pupilwire_put_u32(uint8_t **at, uint32_t value) {
    pupilwire_put_u16(at, (uint16_t)value);
    pupilwire_put_u16(at, (uint16_t)(value >> 16));
}

static inline uint8_t *pupilwire_begin(uint8_t *out, uint8_t type, uint16_t id) {
    uint8_t *at = out + PUPILWIRE_PACKET_START;
    pupilwire_put_u8(&at, type);
    pupilwire_put_u16(&at, id);
    return at;
}

static inline uint8_t pupilwire_finish(uint8_t *out, uint8_t *end) {
    uint16_t crc = 0xFFFF;
    uint8_t *code = out + 1;
    uint8_t *at;
    for (at = out + PUPILWIRE_PACKET_START; at < end; at++) crc = pupilwire_crc_step(crc, *at);
    pupilwire_put_u16(&end, crc);
    out[0] = *end = 0;
    /* COBS: each zero becomes the distance to the next, the last of which is the delimiter. */
    for (at = out + PUPILWIRE_PACKET_START; at <= end; at++) {
        if (*at == 0) {
            *code = (uint8_t)(at - code);
            code = at;
        }
    }
    return (uint8_t)(end + 1 - out);
}

/* Each encoder fills out[PUPILWIRE_COMMAND_BYTES] and returns how many bytes to send.
 * The reply carries the same id. Every command is safe to repeat. `eye` is 0 with one eye. */

static inline uint8_t pupilwire_get_info(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_GET_INFO, id));
}

static inline uint8_t pupilwire_get_config(uint8_t *out, uint16_t id, uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_GET_CONFIG, id);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_start_stream(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_START_STREAM, id));
}

static inline uint8_t pupilwire_stop_stream(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_STOP_STREAM, id));
}

/* 0 asks for a sample for every frame. */
static inline uint8_t pupilwire_set_rate(uint8_t *out, uint16_t id, uint16_t rate_hz) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_SET_RATE, id);
    pupilwire_put_u16(&at, rate_hz);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_set_roi(uint8_t *out, uint16_t id, uint16_t x, uint16_t y,
                                        uint16_t width, uint16_t height, uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_SET_ROI, id);
    pupilwire_put_u16(&at, x);
    pupilwire_put_u16(&at, y);
    pupilwire_put_u16(&at, width);
    pupilwire_put_u16(&at, height);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_clear_roi(uint8_t *out, uint16_t id, uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_CLEAR_ROI, id);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

/* A gain of 100 is 1. */
static inline uint8_t pupilwire_set_exposure(uint8_t *out, uint16_t id, uint32_t exposure_us,
                                             uint16_t gain, uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_SET_EXPOSURE, id);
    pupilwire_put_u32(&at, exposure_us);
    pupilwire_put_u16(&at, gain);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

/* A level of 10000 is fully on. The device refuses any over its cap. */
static inline uint8_t pupilwire_set_led(uint8_t *out, uint16_t id, uint16_t level) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_SET_LED, id);
    pupilwire_put_u16(&at, level);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_save_settings(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_SAVE_SETTINGS, id));
}

static inline uint8_t pupilwire_sync_time(uint8_t *out, uint16_t id) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_SYNC_TIME, id);
    uint8_t padding = 5; /* makes the command as long as its reply */
    while (padding--) *at++ = 0;
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_get_preview(uint8_t *out, uint16_t id, uint16_t snapshot,
                                            uint8_t max_side, uint16_t offset, uint8_t max_length,
                                            uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_GET_PREVIEW, id);
    pupilwire_put_u16(&at, snapshot);
    pupilwire_put_u8(&at, max_side);
    pupilwire_put_u16(&at, offset);
    pupilwire_put_u8(&at, max_length);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

/* ---- Calibration ----
 *
 * Each command is answered at once. While the answer is busy, ask pupilwire_get_calibration.
 * Angles are in 0.01 degree, right and up. `eyes` has a bit for each, or is 0 for all. */

/* Returns 0, so that nothing is sent, for a name that is too long. */
static inline uint8_t pupilwire_name_command(uint8_t *out, uint8_t type, uint16_t id,
                                             const char *name) {
    uint8_t *at = pupilwire_begin(out, type, id);
    uint8_t left = PUPILWIRE_MAX_NAME_BYTES;
    while (left--) pupilwire_put_u8(&at, (uint8_t)(*name ? *name++ : 0));
    return *name ? 0 : pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_get_calibration(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_GET_CALIBRATION, id));
}

static inline uint8_t pupilwire_begin_calibration(uint8_t *out, uint16_t id, uint8_t eyes) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_BEGIN_CALIBRATION, id);
    pupilwire_put_u8(&at, eyes);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_add_target(uint8_t *out, uint16_t id, int16_t yaw, int16_t pitch) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_ADD_TARGET, id);
    pupilwire_put_i16(&at, yaw);
    pupilwire_put_i16(&at, pitch);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_fit_calibration(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_FIT_CALIBRATION, id));
}

static inline uint8_t pupilwire_validate_target(uint8_t *out, uint16_t id, int16_t yaw,
                                                int16_t pitch) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_VALIDATE_TARGET, id);
    pupilwire_put_i16(&at, yaw);
    pupilwire_put_i16(&at, pitch);
    return pupilwire_finish(out, at);
}

/* A name of "" keeps the profile's present one. */
static inline uint8_t pupilwire_save_calibration(uint8_t *out, uint16_t id, const char *name) {
    return pupilwire_name_command(out, PUPILWIRE_TYPE_SAVE_CALIBRATION, id, name);
}

static inline uint8_t pupilwire_cancel_calibration(uint8_t *out, uint16_t id) {
    return pupilwire_finish(out, pupilwire_begin(out, PUPILWIRE_TYPE_CANCEL_CALIBRATION, id));
}

static inline uint8_t pupilwire_recentre(uint8_t *out, uint16_t id, int16_t yaw, int16_t pitch,
                                         uint8_t eyes) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_RECENTRE, id);
    pupilwire_put_i16(&at, yaw);
    pupilwire_put_i16(&at, pitch);
    pupilwire_put_u8(&at, eyes);
    return pupilwire_finish(out, at);
}

static inline uint8_t pupilwire_load_profile(uint8_t *out, uint16_t id, const char *name) {
    return pupilwire_name_command(out, PUPILWIRE_TYPE_LOAD_PROFILE, id, name);
}

static inline uint8_t pupilwire_get_target_error(uint8_t *out, uint16_t id, uint8_t index,
                                                 uint8_t eye) {
    uint8_t *at = pupilwire_begin(out, PUPILWIRE_TYPE_GET_TARGET_ERROR, id);
    pupilwire_put_u8(&at, index);
    pupilwire_put_u8(&at, eye);
    return pupilwire_finish(out, at);
}

#endif
