"""Write sklearn_textrep/_core/unicode.py from Unicode's data files.

Usage: python tools/make_unicode_tables.py /usr/share/unicode

That folder is Debian's unicode-data. Saved models depend on the tables, so a later
version of them needs new names beside the old.
"""

import bz2
import sys
import unicodedata
from pathlib import Path

TARGET = Path(__file__).parents[1] / "sklearn_textrep" / "_core" / "unicode.py"
# Common in Taiwan or Hong Kong, each before the form that the mainland writes. Unihan
# has most of them as mere variants. 於 is also Simplified, but only in names.
VARIANTS = (
    "於于 麽么 遊游 週周 佔占 佈布 裏里 爲为 衆众 啓启 説说 綫线 産产 証证 託托 諮咨 "
    "讚赞 盃杯 蹟迹 鑑鉴 淨净 湧涌 溼湿 洩泄 汙污 氾泛 僱雇 倖幸 兇凶 勳勋 昇升 臥卧 "
    "紮扎 籤签 絃弦 樑梁 槓杠 舖铺 崑昆 崙仑 巖岩 嶽岳 慾欲 羨羡 豔艳 癡痴 癒愈 痠酸 "
    "菸烟 餵喂 饑饥 燉炖 燻熏 燬毁 嚐尝 嚮向 歎叹 唸念 脣唇 弔吊 祕秘 彿佛 淒凄 悽凄 "
    "蠍蝎 蠔蚝 鹼碱 鎌镰 鎚锤 鍊炼 衞卫 羣群 峯峰 滙汇 閲阅 麪面 牀床 敍叙 鈎钩 粧妆 "
    "糉粽 枱台 鷄鸡 僞伪 綉绣 銹锈 鉢钵 箇个 喫吃 剷铲 蓆席 糰团 瀰弥 綑捆 醃腌 譁哗 "
    "鬨哄 塚冢 陞升 稜棱 朮术 汎泛 牴抵 蝨虱 嚥咽 滷卤 釦扣 鋭锐 敎教 愼慎"
)
# Rarer variants, as OpenCC maps them. Unihan gives 奬 its Japanese form.
MORE_VARIANTS = (
    "亙亘 侷局 俬私 儁俊 冑胄 卹恤 卽即 厠厕 厤历 噁恶 囌苏 垻坝 墰坛 墻墙 壎埙 壜坛 "
    "奬奖 嫋袅 嫺娴 嬀妫 孃娘 寀采 嵗岁 巹卺 幷并 廕荫 彆别 彔录 彫雕 慤悫 慼戚 拚拼 "
    "挱挲 捱挨 搧扇 擡抬 擣捣 旂旗 旣既 枴拐 柺拐 査查 棊棋 榘矩 榦干 欅榉 殭僵 殻壳 "
    "泝溯 淩凌 潙沩 灩滟 犛牦 獃呆 琱雕 璿璇 甕瓮 畵画 痺痹 瘻瘘 皁皂 眞真 睪睾 碕埼 "
    "竪竖 箚札 簑蓑 簷檐 糭粽 絶绝 綳绷 綵彩 緑绿 緼缊 縴纤 罎坛 羶膻 翫玩 舘馆 菴庵 "
    "葯药 蒓莼 蔘参 藴蕴 衹只 襉裥 襬摆 覈核 諡谥 謡谣 譟噪 譭毁 貍狸 賫赍 贜赃 踰逾 "
    "蹠跖 輼辒 遡溯 遶绕 醖酝 醣糖 鈅钥 鈡钟 鉆钻 鉳锫 録录 錼镎 鍅钫 鍼针 鎭镇 鎸镌 "
    "钁镢 钂镋 闇暗 霑沾 韝鞲 頽颓 顔颜 飱飧 餈糍 餬糊 駡骂 鮝鲞 鳬凫 鵰雕 鶿鹚 鷴鹇 "
    "麫面 齧啮 "
)
# Simplified text has these too, in other words: 著名 stays, and 著急 is 着急.
DOUBTFUL = "著着 乾干 瞭了 徵征 覆复 藉借 夥伙 蒐搜 釐厘 剋克"
HEADER = '''"""Characters' tables, written by tools/make_unicode_tables.py.

They are from Unicode {version}'s Unihan and EquivalentUnifiedIdeograph.txt.
Copyright Unicode, Inc. See LICENSE-UNICODE.
"""
'''


def is_han(character):
    """Tell whether jieba's dictionary and models cover this character."""
    return "\u4e00" <= character <= "\u9fd5"


def read_unihan(path, field):
    with bz2.open(path, "rt", encoding="utf-8") as file:
        rows = (line.rstrip("\n").split("\t") for line in file if line[:2] == "U+")
        return {character_of(code): v for code, name, v in rows if name == field}


def character_of(code):
    return chr(int(code.removeprefix("U+"), 16))


def simplified_forms(folder):
    # The Table of General Standard Chinese Characters: what Simplified text uses.
    standard = read_unihan(folder / "Unihan_OtherMappings.txt.bz2", "kTGH")
    variants = read_unihan(folder / "Unihan_Variants.txt.bz2", "kSimplifiedVariant")

    def rank(character):  # Common characters come first in that table.
        return int(standard.get(character, ":99999").split(":")[1])

    forms = {}
    for character, codes in variants.items():
        choices = set(filter(is_han, map(character_of, codes.split()))) - {character}
        # One that Simplified text has too, such as 乾 or 著, must stay.
        if choices and is_han(character) and character not in standard:
            forms[character] = min(sorted(choices), key=rank)
    forms |= dict(VARIANTS.split())
    return {old: forms.get(new, new) for old, new in forms.items()}


def radicals(lines):
    forms = {}
    for line in lines:
        if fields := line.partition("#")[0].replace(";", " ").split():
            first, _, last = fields[0].partition("..")
            for code in range(int(first, 16), int(last or first, 16) + 1):
                if "RADICAL" in unicodedata.name(chr(code)):
                    forms[chr(code)] = character_of(fields[1])
    return forms


def as_source(name, forms):
    pairs = "".join(f"{old}{new}" for old, new in sorted(forms.items()))
    lines = [f'    "{pairs[i : i + 40]}"\n' for i in range(0, len(pairs), 40)]
    return (
        f"\n_PAIRS = (\n{''.join(lines)})\n"
        f"{name} = str.maketrans(_PAIRS[::2], _PAIRS[1::2])\n"
    )


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    lines = (folder / "EquivalentUnifiedIdeograph.txt").read_text("utf-8").splitlines()
    version = lines[0].partition("-")[2].removesuffix(".txt")
    TARGET.write_text(
        HEADER.format(version=version)
        + as_source("SIMPLIFIED", simplified_forms(folder))
        + as_source("MORE_SIMPLIFIED", dict(MORE_VARIANTS.split()))
        + as_source("DOUBTFUL", dict(DOUBTFUL.split()))
        + as_source("RADICALS", radicals(lines)),
        encoding="utf-8",
    )
