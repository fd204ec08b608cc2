#include "base/redaction.hpp"
#include "support/support.hpp"

namespace cuship::test {

TEST(Secrets, AreKnownByNameOrByALogin) {
  EXPECT_EQ(without_secret("-DHF_TOKEN=abc"), "-DHF_TOKEN=<withheld>");
  EXPECT_EQ(without_secret("https://me:pw@example.com/"), "<withheld>");
  for (const std::string word :
       {"-DUSE_AUTH=ON", "-DTOKENIZER=fast", "-DURL=https://example.com/@x", "-DKEYBOARD=us"}) {
    EXPECT_EQ(without_secret(word), word);
  }
}

TEST(Secrets, ADeclaredValueIsWithheldWhereverItTurnsUp) {
  declare_secret("SIGNER", "first line\r\nfirst line and more\nab");
  EXPECT_EQ(redacted("<first line and more> first line, ab"), "<<withheld>> <withheld>, ab");
  EXPECT_EQ(without_secret("SIGNER=other"), "SIGNER=<withheld>");
}

TEST(Secrets, UsualSpellingsAreKnown) {
  for (const std::string name :
       {"accessKey", "SIGNING_PRIVATEKEY", "DB_PASS", "-DdbPassword:STRING", "MYSQL_PWD"})
    EXPECT_TRUE(is_secret(name, "x1")) << name;
  for (const std::string name : {"PWD", "PASS_COUNT", "MONKEY", "keyboardLayout"})
    EXPECT_FALSE(is_secret(name, "x1")) << name;
  for (const std::string value : {"Authorization: Bearer x1", "X-Api-Key: x1", "-O2 -DAPI_TOKEN='x1'"})
    EXPECT_TRUE(is_secret("PLAIN", value)) << value;
  EXPECT_THAT(without_secrets(Strings{"up", "--token", "x1", "--no-auth", "src", "--key", "$KEY"}),
              ElementsAre("up", "--token", "<withheld>", "--no-auth", "src", "--key", "$KEY"));
}

TEST(Secrets, ANoticedValueIsWithheldInFreeTextAndAShortOneOnlyAsAWord) {
  notice_secrets({"sh", "-c", "curl -H 'Authorization: Basic q7q' https://me:long-password@h/ ssh://git@h"});
  notice_secrets("A_TOKEN", "held");
  const std::string text = redacted("q7q aq7q xlong-passwordx git held");
  EXPECT_EQ(text, "<withheld> aq7q x<withheld>x git <withheld>");
  // A declared name stays secret for the later tests of this process, so none of them may use it.
  declare_secret("PART_OF_THE_MARK", "with");
  EXPECT_EQ(redacted(text), text);
}

TEST(Secrets, ANameCanBeDeclaredPlain) {
  EXPECT_TRUE(is_secret("MAX_TOKEN", "4096"));
  declare_plain("MAX_TOKEN");
  const Strings words = {"-DMAX_TOKEN:STRING=4096", "--max-token", "4096", "CFLAGS=-DMAX_TOKEN=4096"};
  notice_secrets(words);
  EXPECT_EQ(without_secrets(words), words);
}

}  // namespace cuship::test
