// A qemu plugin that counts the instructions of a program's threads, and logs their number at its exit.
// Debian ships no header for plugins, so the few declarations that it needs stand here. They are those of qemu 7.2.
#include <inttypes.h>
#include <stdio.h>

typedef uint64_t plugin_id;
struct block; // a run of instructions that qemu translates as one

void qemu_plugin_register_vcpu_tb_trans_cb(plugin_id, void (*)(plugin_id, struct block *));
void qemu_plugin_register_vcpu_tb_exec_cb(struct block *, void (*)(unsigned, void *), int flags, void *data);
void qemu_plugin_register_atexit_cb(plugin_id, void (*)(plugin_id, void *), void *data);
size_t qemu_plugin_tb_n_insns(const struct block *);
void qemu_plugin_outs(const char *);

int qemu_plugin_version = 1;

static uint64_t total;

static void executed(unsigned thread, void *length) {
	__atomic_fetch_add(&total, (uintptr_t)length, __ATOMIC_RELAXED);
}

static void translated(plugin_id id, struct block *block) {
	qemu_plugin_register_vcpu_tb_exec_cb(block, executed, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void exited(plugin_id id, void *unused) {
	char line[32];
	snprintf(line, sizeof line, "%" PRIu64 "\n", total);
	qemu_plugin_outs(line);
}

int qemu_plugin_install(plugin_id id, const void *info, int argc, char **argv) {
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	qemu_plugin_register_atexit_cb(id, exited, NULL);
	return 0;
}
