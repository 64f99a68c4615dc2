// Stands in for an SDK's stub library: each import only returns, and the model does its work.

#define IMPORT(name, code)                                                  \
  __asm__(".pushsection .imports, \"ax\"\n.balign 4\n.global " #name "\n"   \
          ".type " #name ", \"function\"\n" #name ": " code "\n.popsection")
