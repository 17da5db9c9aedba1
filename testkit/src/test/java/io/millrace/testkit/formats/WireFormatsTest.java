package io.millrace.testkit.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.internal.log.Committed;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.ShareNote;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.wire.Watermarks;
import io.millrace.state.internal.ByteWriter;
import java.util.HexFormat;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Running applications hold these bytes and names, so a difference needs a new format version. */
class WireFormatsTest {
  private static final HexFormat HEX = HexFormat.of();

  @Test
  void anExchangeRecord() {
    String recorded =
        "01"
            // Input 0, key, value; time, its lead over the watermark; origin; headers.
            + ("00026b0276" + "d00fc801" + "0103696e02ac0201" + "0202680278026e00")
            // A partial of input 1, whose lead is as large as can be.
            + ("03026b0270" + "01feffffffffffffffff01" + "00")
            // A delete of the empty key.
            + ("020100" + "0000" + "00");
    assertThat(HEX.formatHex(Samples.pack())).isEqualTo(recorded);

    ByteWriter again = new ByteWriter();
    ExchangeEntry.unpack(HEX.parseHex(recorded), 2, entry -> entry.appendTo(again));
    assertThat(HEX.formatHex(again.toArray())).isEqualTo(recorded);
  }

  @Test
  void aProgressRecord() {
    String recorded =
        "01"
            + ("02" + "04612f3001" + "04622f30feffffffffffffffff01")
            + ("01" + "0278" + "0200ac02")
            + ("01" + "03696e" + "02" + "05696e2d32" + "0406ffffffffffffffffff01");
    assertThat(HEX.formatHex(Samples.PROGRESS.encode())).isEqualTo(recorded);
    assertThat(Progress.decode(HEX.parseHex(recorded))).isEqualTo(Samples.PROGRESS);
  }

  @Test
  void aMembersNoteToTheLeader() {
    String recorded =
        "01" + "02770269027a0261" + "030201" + ("03" + "0101" + "0202" + "ac0203") + "0102";
    assertThat(HEX.formatHex(Samples.MEMBER_NOTE.encode())).isEqualTo(recorded);
    assertThat(MemberNote.decode(HEX.parseHex(recorded))).isEqualTo(Samples.MEMBER_NOTE);
  }

  @Test
  void theLeadersNoteToAMember() {
    String recorded =
        "01"
            + "0202770278"
            + "0101"
            + "0202ac02"
            + "0104"
            + "0100"
            + ("01" + "02690261027a" + "0100" + "0101");
    assertThat(HEX.formatHex(Samples.SHARE_NOTE.encode())).isEqualTo(recorded);
    assertThat(ShareNote.decode(HEX.parseHex(recorded))).isEqualTo(Samples.SHARE_NOTE);
  }

  @Test
  void theMetadataOfAnOffset() {
    assertThat(OffsetNote.of(-15)).isEqualTo("millrace-1:-15");
    assertThat(OffsetNote.watermark("millrace-1:-15")).isEqualTo(-15);
    assertThat(OffsetNote.watermark("")).isEqualTo(Watermarks.UNKNOWN);
  }

  @Test
  void theNamesOfTopics() {
    Topics topics = new Topics("shop");
    assertThat(
            List.of(
                topics.meta(),
                topics.progress(),
                topics.deadLetters(),
                topics.changelog("sums"),
                topics.exchange("sums")))
        .containsExactly(
            "shop-meta",
            "shop-progress",
            "shop-dead-letters",
            "shop-sums-changelog",
            "shop-sums-exchange");
  }

  @Test
  void anAnchorNoteHoldsAFingerprintOfEachPartitionAndFitsAnOffsetsMetadata() {
    AnchorNote note = AnchorNote.of(null).with("topic", 0).with("topic", 1).with("topic", 0);
    assertThat(note.text()).isEqualTo("millrace-1:6fULZjUrsInBi77h");
    assertThat(AnchorNote.of(new Committed(0, note.text())).has("topic", 1)).isTrue();
    assertThat(note.has("topic", 2)).isFalse();

    for (int partition = 0; partition < 1000; partition++) {
      note = note.with("wide", partition);
    }
    assertThat(note.text()).hasSizeLessThan(4096);
    assertThat(note.has("wide", 999)).isTrue();
  }
}
