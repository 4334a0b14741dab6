/* The least program that reads every field of a sample. */
#include <avr/io.h>

#include "pupilwire.h"

pupilwire_parser parser;
pupilwire_sample sample;

int main(void) {
    for (;;) {
        if (pupilwire_feed(&parser, UDR0)) GPIOR0 = pupilwire_read_sample(&parser, &sample);
    }
}
