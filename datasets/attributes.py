"""Each benchmark's attributes, in the column order of its label files."""

_NAMES = {
    "ARC": "Aspect ratio change",
    "BC": "Background clutter",
    "CM": "Camera motion",
    "DEF": "Deformation",
    "FM": "Fast motion",
    "FOC": "Full occlusion",
    "IPR": "In-plane rotation",
    "IV": "Illumination variation",
    "LR": "Low resolution",
    "MB": "Motion blur",
    "OCC": "Occlusion",
    "OPR": "Out-of-plane rotation",
    "OV": "Out of view",
    "POC": "Partial occlusion",
    "ROT": "Rotation",
    "SOB": "Similar object",
    "SV": "Scale variation",
    "VC": "Viewpoint change",
}


def _named(codes: str) -> dict[str, str]:
    return {code: _NAMES[code] for code in codes.split()}


OTB = _named("IV OPR SV OCC DEF MB FM IPR OV BC LR")
UAV = _named("SV ARC LR FM FOC POC OV BC IV VC CM SOB")
LASOT = _named("IV POC DEF MB CM ROT BC VC SV FOC FM OV LR ARC")
DEMO = _named("OCC SV MB SOB")
VOT = {
    "camera_motion": "Camera motion",
    "illum_change": "Illumination change",
    "motion_change": "Motion change",
    "occlusion": "Occlusion",
    "size_change": "Size change",
    "empty": "No tag",
}
