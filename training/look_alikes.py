"""A population of one origin, out of LFW: other cameras, and other days.

Its members are model-labelled, by family name alone, so it holds a few who do not belong.
"""

from collections import defaultdict
from pathlib import Path

from facemotion.evaluation.folder import Clip
from facemotion.faces.crops import Crop
from training.data import lfw_crops, lfw_person

EAST_ASIAN_NAMES = """
    Ahn Bae Cai Cao Cha Chan Chang Chen Cheng Cheung Cho Choi Chow Chu Chun Chung Dai Deng Ding Dong
    Fang Feng Fukuda Gao Goh Gong Guo Han Hao He Ho Hong Hsu Hu Huang Hwang Ito Jang Jeong Ji Jia
    Jiang Jin Jung Kang Kato Kawaguchi Kobayashi Koizumi Kwan Kwon Lau Leung Li Liang Lim Lin Liu Lu
    Luo Ma Matsui Nakamura Nakata Ng Oh Pak Pan Peng Qian Ren Roh Saito Sato Shen Shi Shin Song Su
    Sun Sung Suzuki Takahashi Takenaka Tan Tanaka Tang Tsai Tung Wang Watanabe Wei Wen Wong Woo Wu
    Xiao Xie Xu Yamamoto Yamasaki Yan Yang Yao Ye Yi Yoo Yoon Yoshida Yu Yuan Zeng Zhang Zhao Zheng
    Zhong Zhou Zhu
"""
MOST_PHOTOS = 12


def look_alikes(data: Path) -> dict[Clip, list[Crop]]:
    """Each person's photos, dealt into an enrollment and a probe. One photo goes to either."""
    names = set(EAST_ASIAN_NAMES.lower().split())
    photos: dict[str, list[Crop]] = defaultdict(list)
    for name, crop in lfw_crops(data):
        # LFW has some of them twice, once with the family name first.
        parts = sorted(lfw_person(name).lower().replace("-", "_").split("_"))
        if names.intersection(parts):
            photos["_".join(parts)].append(crop)
    return {
        Clip(person, Path(purpose), purpose): dealt
        for number, (person, crops) in enumerate(photos.items())
        for side, purpose in enumerate(("enroll", "probe"))
        if (dealt := crops[(number + side) % 2 : MOST_PHOTOS : 2])
    }
