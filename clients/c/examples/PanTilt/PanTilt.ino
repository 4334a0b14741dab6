// Steers a pan-tilt head with the eye: it turns while the pupil is away from the frame's centre.
// It stops at once if the pupil is lost, and soon after samples cease.
//
// Join the grounds, and the tracker's TX to this board's RX. The tracker's pins take 3.3 V only:
// leave this board's TX unconnected, or pass it through a level shifter.
#include <Servo.h>
#include <pupilwire.h>

const uint8_t PAN_PIN = 9, TILT_PIN = 10;
const uint32_t STALE_MS = 100;
const uint32_t STEP_MS = 20;
const uint8_t MIN_CONFIDENCE = 128;
const int32_t DEAD_ZONE_PX = 8;
const int32_t PX_PER_STEP_US = 8;  // 8 px off centre moves the pulse by 1 us a step
const int MIN_PULSE_US = 1000, MAX_PULSE_US = 2000;

Servo pan, tilt;
int pan_us = 1500, tilt_us = 1500;

pupilwire_parser parser;
pupilwire_sample sample;
pupilwire_status status;  // gives the frame's size, within a second of starting
uint32_t sample_ms, step_ms;

void setup() {
  Serial.begin(115200);
  pan.attach(PAN_PIN);
  tilt.attach(TILT_PIN);
}

void readTracker() {
  while (Serial.available()) {
    if (!pupilwire_feed(&parser, Serial.read())) continue;
    if (pupilwire_read_sample(&parser, &sample)) sample_ms = millis();
    pupilwire_read_status(&parser, &status);
  }
  // Cleared for good, so that the sample cannot seem fresh again when millis() wraps.
  if (millis() - sample_ms + sample.age_us / 1000 > STALE_MS) sample.valid = 0;
}

int steer(int pulse_us, int32_t position, uint16_t side_px) {
  int32_t offset_px = position / PUPILWIRE_UNITS_PER_PX - side_px / 2;
  if (labs(offset_px) < DEAD_ZONE_PX) return pulse_us;
  int32_t moved_us = pulse_us + offset_px / PX_PER_STEP_US;
  return constrain(moved_us, MIN_PULSE_US, MAX_PULSE_US);
}

void loop() {
  readTracker();
  if (millis() - step_ms < STEP_MS) return;
  step_ms = millis();

  bool sure = (sample.valid & PUPILWIRE_VALID_PUPIL) && sample.confidence >= MIN_CONFIDENCE;
  if (!sure || status.width == 0) return;
  pan_us = steer(pan_us, sample.x, status.width);
  tilt_us = steer(tilt_us, sample.y, status.height);
  pan.writeMicroseconds(pan_us);
  tilt.writeMicroseconds(tilt_us);
}
