package io.millrace.testkit.formats;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.connect.SinkBatch;
import io.millrace.connect.Split;
import io.millrace.internal.log.Committed;
import io.millrace.internal.log.LogRecord;
import io.millrace.internal.log.Partition;
import io.millrace.internal.operator.Outbox;
import io.millrace.internal.wire.AnchorNote;
import io.millrace.internal.wire.CatchUpNote;
import io.millrace.internal.wire.ChainMark;
import io.millrace.internal.wire.ExchangeEntry;
import io.millrace.internal.wire.MemberNote;
import io.millrace.internal.wire.OffsetNote;
import io.millrace.internal.wire.Progress;
import io.millrace.internal.wire.ShareNote;
import io.millrace.internal.wire.SinkPack;
import io.millrace.internal.wire.SplitState;
import io.millrace.internal.wire.Stamp;
import io.millrace.internal.wire.Topics;
import io.millrace.internal.wire.Watermarks;
import io.millrace.process.Header;
import io.millrace.state.Codec;
import io.millrace.state.internal.ByteReader;
import io.millrace.state.internal.ByteWriter;
import io.millrace.status.Status;
import java.time.Instant;
import java.util.Collections;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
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
  void startsFollowAllThatEarlierReleasesReadOfTheGroupsNotes() {
    var start = Optional.of(new Status.Start(Instant.ofEpochMilli(3), true));
    MemberNote old = Samples.MEMBER_NOTE;
    var member =
        new MemberNote(
            "w", "i", "z", "a", 3, old.drain(), true, old.copies(), old.warming(), start);
    assertThat(HEX.formatHex(member.encode())).isEqualTo(HEX.formatHex(old.encode()) + "0206");
    assertThat(MemberNote.decode(member.encode())).isEqualTo(member);

    ShareNote.Peer silent = Samples.SHARE_NOTE.peers().get(0);
    var telling = new ShareNote.Peer("i", "a", "z", silent.tasks(), silent.followed(), start);
    ShareNote leader = Samples.SHARE_NOTE.with(List.of(silent, telling));
    assertThat(HEX.formatHex(leader.encode()))
        .isEqualTo(HEX.formatHex(leader.with(List.of(silent, silent)).encode()) + "00" + "0206");
    assertThat(ShareNote.decode(leader.encode())).isEqualTo(leader);
  }

  @Test
  void theStateOfConnectors() {
    var split = new SplitState("v", new Split.Position(3, 64), -2, true, SplitState.LISTED);
    String recorded = "01" + "0276" + "068001" + "03" + "01" + "01";
    assertThat(HEX.formatHex(SplitState.CODEC.encode(split))).isEqualTo(recorded);
    assertThat(SplitState.CODEC.decode(HEX.parseHex(recorded))).isEqualTo(split);

    Outbox.Receipt receipt = Outbox.CODEC.decode(HEX.parseHex("01ac0272"));
    assertThat(receipt.offset()).isEqualTo(300);
    assertThat(HEX.formatHex(Outbox.CODEC.encode(receipt))).isEqualTo("01ac0272");
  }

  @Test
  void aSinkConnectorsRecord() {
    var pack = new SinkPack(3, SinkBatch.End.COMMIT);
    assertThat(HEX.formatHex(pack.encode())).isEqualTo("010302");
    assertThat(SinkPack.decode(HEX.parseHex("010302"))).isEqualTo(pack);

    ByteWriter rows = new ByteWriter();
    SinkPack.addRow(rows, 1, new byte[] {'k'}, null);
    assertThat(HEX.formatHex(rows.toArray())).isEqualTo("02026b00");
    assertThat(SinkPack.rows(rows.toArray(), Codec.string(), Codec.string()))
        .containsExactly(new SinkBatch.Entry<String, String>("k", null, 1));
  }

  @Test
  void theStampOfASplitsRecord() {
    var stamp =
        new Stamp(1, 1, new LogRecord(Partition.ofSplit("s", "f"), 7, 1, null, null, List.of()));
    ByteWriter out = new ByteWriter();
    stamp.write(out);
    assertThat(HEX.formatHex(out.toArray())).isEqualTo("0200" + "0204733a66" + "070000");
    assertThat(Stamp.read(new ByteReader(out.toArray()))).isEqualTo(stamp);
  }

  @Test
  void theMetadataOfAnOffset() {
    assertThat(OffsetNote.of(-15)).isEqualTo("millrace-1:-15");
    assertThat(OffsetNote.watermark("millrace-1:-15")).isEqualTo(-15);
    assertThat(OffsetNote.watermark("")).isEqualTo(Watermarks.UNKNOWN);

    var held = new OffsetNote.Held(20, "shop");
    assertThat(OffsetNote.of(-15, held)).isEqualTo("millrace-held-1:-15 20 shop");
    assertThat(OffsetNote.watermark("millrace-held-1:-15 20 shop")).isEqualTo(-15);
    assertThat(OffsetNote.held("millrace-held-1:-15 20 shop")).isEqualTo(held);
    assertThat(OffsetNote.held("millrace-1:-15")).isNull();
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
  void aChainMarkIsTextAndADamagedOneIsNone() {
    var mark = new ChainMark("shop", -2, 7, 5);

    assertThat(mark.toHeader()).isEqualTo(Header.of("millrace.chain", "shop fffffffe 7 5"));
    assertThat(ChainMark.read(List.of(mark.toHeader()))).isEqualTo(mark);
    assertThat(ChainMark.read(List.of(Header.of("millrace.chain", "shop 7")))).isNull();
    assertThat(ChainMark.read(List.of(new Header("millrace.chain", null)))).isNull();
  }

  @Test
  void aCatchUpNoteSharesAnAnchorsMetadataAndHoldsOnlyForItsOffset() {
    List<Long> times = Collections.nCopies(99, Watermarks.UNKNOWN);
    List<Integer> feeds = IntStream.range(0, 999).map(i -> Integer.MIN_VALUE + i).boxed().toList();
    var catchUp = new CatchUpNote(1, 1024, 3, feeds, true, 7, 5, 9, false, times, times);
    AnchorNote anchor = AnchorNote.of(null);
    for (int partition = 0; partition < 500; partition++) {
      anchor = anchor.with("topic", partition);
    }

    Committed both = anchor.at(6, catchUp);

    assertThat(both.metadata()).hasSizeLessThanOrEqualTo(4096);
    assertThat(CatchUpNote.of(both)).isEqualTo(catchUp);
    assertThat(AnchorNote.of(both).has("topic", 499)).isTrue();
    assertThat(CatchUpNote.of(new Committed(8, both.metadata()))).isNull();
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
