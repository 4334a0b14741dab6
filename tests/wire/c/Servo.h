// Stands in for Arduino's Servo library: prints "milliseconds pin pulse" for each write.
#include <Arduino.h>

class Servo {
 public:
  void attach(int pin) { pin_ = pin; }

  void writeMicroseconds(int pulse_us) {
    print(millis(), ' ');
    print(pin_, ' ');
    print(pulse_us, '\n');
  }

 private:
  static void print(unsigned long value, char end) {
    char digits[11];
    for (const char *at = ultoa(value, digits, 10); *at; at++) GPIOR0 = *at;
    GPIOR0 = end;
  }

  int pin_ = 0;
};
