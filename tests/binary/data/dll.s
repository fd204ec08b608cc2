# Device code laid out as nvcc does on Windows, for MinGW's assembler. It needs first.fatbin and second.fatbin.
	.section .nv_fatbin, "dr"
	.balign 16
first:	.incbin "first.fatbin"
	.zero 8
	.balign 16
second:	.incbin "second.fatbin"

	.section .nvFatBinSegment, "dw"
	.balign 8
	.long 0x466243B1, 1
	.quad first, 0
	.long 0x466243B1, 2
	.quad second, 0

	.text
	.globl launch
launch:	call *__imp_cublasCreate_v2(%rip)
	ret
