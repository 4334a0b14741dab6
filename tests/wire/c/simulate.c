/* simulate FIRMWARE.elf EXTRA_MS: feeds standard input to the UART of an ATmega328P and prints
 * what it writes to GPIOR0. Standard error gets the millisecond at which the input ran out. */
#include <simavr/avr_uart.h>
#include <simavr/sim_avr.h>
#include <simavr/sim_elf.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#define GPIOR0_ADDRESS 0x3E
#define CYCLES_PER_MS 16000
#define START_UP_MS 5

static bool uart_has_room = true;

static void on_output(avr_t *avr, avr_io_addr_t address, uint8_t value, void *unused) {
    putchar(value);
}

static void on_flow(avr_irq_t *irq, uint32_t value, void *has_room) {
    if (value) uart_has_room = has_room != NULL;
}

static void quiet(avr_t *avr, const int level, const char *format, va_list arguments) {}

static void step(avr_t *avr) {
    int state = avr_run(avr);
    if (state == cpu_Done || state == cpu_Crashed) exit(1);
}

static void run_for(avr_t *avr, int duration_ms) {
    avr_cycle_count_t end = avr->cycle + (avr_cycle_count_t)duration_ms * CYCLES_PER_MS;
    while (avr->cycle < end) step(avr);
}

int main(int argc, char **argv) {
    static elf_firmware_t firmware;
    avr_global_logger_set(quiet);
    if (argc != 3 || elf_read_firmware(argv[1], &firmware)) return 2;
    avr_t *avr = avr_make_mcu_by_name("atmega328p");
    avr_init(avr);
    firmware.frequency = CYCLES_PER_MS * 1000;
    avr_load_firmware(avr, &firmware);
    avr_register_io_write(avr, GPIOR0_ADDRESS, on_output, NULL);

    uint32_t flags = 0; /* by default it sleeps in real time whenever the firmware polls */
    avr_ioctl(avr, AVR_IOCTL_UART_SET_FLAGS('0'), &flags);
    avr_irq_t *uart = avr_io_getirq(avr, AVR_IOCTL_UART_GETIRQ('0'), 0);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XON, on_flow, avr);
    avr_irq_register_notify(uart + UART_IRQ_OUT_XOFF, on_flow, NULL);

    run_for(avr, START_UP_MS);
    for (int byte; (byte = getchar()) != EOF;) {
        while (!uart_has_room) step(avr);
        avr_raise_irq(uart + UART_IRQ_INPUT, byte);
    }
    fprintf(stderr, "%d\n", (int)(avr->cycle / CYCLES_PER_MS));
    run_for(avr, atoi(argv[2]));
    return 0;
}
