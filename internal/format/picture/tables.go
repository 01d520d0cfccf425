package picture

// colourMaps lists the maps that are known, the commonest first. Each is given by evenly spaced colours, as
// rrggbb, between which it is linear. They are sampled from matplotlib's tables, apart from MATLAB's own:
// parula since R2017a, parula-2014 before that, and the two that MATLAB draws a little differently.
//
// Models store these names, and their answers depend on these colours. Add to the list, and change neither.
var colourMaps = []*colourMap{
	{name: "jet", family: vivid, stops: `
		0000800000a40000c80000ed0000ff0020ff0040ff0060ff0080ff00a0ff00c0ff00e0fb16ffe130ffc749ffad63ff947dff7a97ff60
		b1ff46caff2ce4ff13feed00ffd000ffb200ff9400ff7700ff5900ff3b00ff1e00e80000c400009f0000800000`},
	{name: "matlab-jet", family: vivid, stops: `0000800000ff0080ff00ffff80ff80ffff00ff8000ff0000800000`},
	{name: "viridis", family: vivid, stops: `
		440154470d6048186a482374472d7b4537814240863e49893b528b375b8d33638d2f6b8e2c728e297a8e26828e23898e21918c1f988b
		1fa08822a78528ae8032b67a3fbc734ec36b5ec96270cf5784d44b98d83eaddc30c2df23d8e219ece51bfde725`},
	{name: "parula", family: vivid, stops: `
		3e26a8402bb74330c54535d2463bde4742e64849ed4850f34757f7465efb4465fd406dfe3974ff327cfc2e83f92d8af52c90f02797eb
		259ce722a2e41da8e119addc10b2d504b6ce00bac609bdbd1ac0b527c2ac2fc5a336c89940ca8d4ecc815ecd746ecd6681cc5993ca4b
		a4c83eb5c533c5c22ad3bf27e1bc2aecba32f7ba3dfebe3cfec537fdcd31fad52ef7dd2af5e526f5ec22f7f41cf9fb15`},
	{name: "parula-2014", family: vivid, stops: `
		352a87353dad2053d40268e10d75dc1481d6108ed2079ccf06a7c60faeb925b5a942bb9865be8687bf77a5be6bc0bc60d9ba56f1b94a
		ffc337fad32af5e41df9fb0e`},
	{name: "turbo", family: vivid, stops: `
		30123b392a734040a24456c7466be34680f64294ff37a8fa28bceb1ccdd818ddc21fe9af32f2984ef97d6dfe628bff4ba4fc3cb9f635
		cdec34dfdf37eecf3af8be39fdac34fe962bfb7e21f46617eb500edf3f08d02f05be2102a91601920b017a0403`},
	{name: "rainbow", family: vivid, stops: `
		8000ff7019ff6032fe504afc4062fa3079f7208ef410a2f000b5eb10c6e620d5e130e1da40ecd450f4cc60fac570febc80ffb490feab
		a0faa1b0f397c0eb8dd0e082e0d377f0c46cffb360ffa055ff8c49ff763dff5f30ff4724ff2f18ff160bff0000`},
	{name: "plasma", family: vivid, stops: `
		0c07863304974f02a26a00a78405a69b179eb02a8fc23d80d25070e06461ec7853f68e44fca635fdc029f9db24eff821`},
	{name: "inferno", family: fiery, stops: `
		00000307051e190b3e2f0a5b460a695b116e71196d86216a9b2864b1315ac43c4ed64a3fe55b30f06f1ff8870dfb9f07fbb81df6d33f
		f1ec6efcfea4`},
	{name: "magma", family: fiery, stops: `
		0000030a07221c1046350f6a50127b691c808225819b2e7fb63679cf4070e55063f4695bfb8660fda470fec286fddfa1fbfcbf`},
	{name: "nipy_spectral", family: vivid, stops: `
		0000003b00437500867f00908400984300a10200aa0000c40000dd003bdd0075dd0087dd0098dc00a1c400a9aa00aa9800aa8700a143
		00990200a90000ba0000cc0000dd0000ee0000ff005dff00b8fe00d4f600eced00f6dc00fecb00ffb200ff9900ff4c00fe0200ee0000
		dd0000d40000cc0303cc6666cccccc`},
	{name: "gist_rainbow", family: vivid, stops: `
		ff0028ff000eff0c00ff2700ff4200ff5d00ff7800ff9300ffae00ffc900ffe400feff00e3ff00c7ff00acff0091ff0076ff005bff00
		40ff0025ff000aff0000ff1000ff2b00ff4500ff6000ff7b00ff9600ffb100ffcc00ffe700fbff00e0ff00c5ff00aaff008fff0074ff
		0058ff003dff0022ff0007ff1300ff2f00ff4a00ff6500ff8000ff9b00ffb600ffd200ffed00ffff00f5ff00daff00bf`},
	{name: "gnuplot", family: fiery, stops: `
		00000023001f32003e3d005c4700784f00935700ab5e00c16400d46b01e47001f07602f97b03fd8004fe8505fb8a06f58e07ea9309dc
		970bcb9b0db79f0f9fa31186a7146aab174dae1a2eb21e0fb62100b92500bc2a00c02e00c33300c63900c93e00cd4500d04b00d35200
		d65900d96100dc6900de7200e17b00e48400e78e00ea9800eca300efaf00f2bb00f4c700f7d400f9e200fcf000ffff00`},
	{name: "gnuplot2", family: fiery, stops: `
		00000000001400002800003c00005000006400007800008c0000a00000b30000c80000dc0000f00300ff1300ff2300ff3200ff4200ff
		5200ff6100ff7100ff8000ff9005f9a00fefaf19e5bf23dbcf2dd1de37c7ee41bdfd4bb3ff55a9ff5f9fff6995ff738bff7d81ff8777
		ff916dff9b63ffa559ffaf4fffb945ffc33bffcd31ffd727ffe11dffeb13fff509ffff04ffff43ffff82ffffc0ffffff`},
	{name: "brg", family: vivid, stops: `0000fffe000000ff00`},
	{name: "cool", family: vivid, stops: `00ffffff00ff`},
	{name: "spring", family: vivid, stops: `ff00ffffff00`},
	{name: "cividis", family: natural, stops: `
		00224d00285b002d6a0733701c386e283e6d33446c3c4a6b454f6b4d556c545a6c5b606e63666f6a6c71717273787876807e78878478
		8f8a77979076a09775a89e73b0a470b8ab6dc1b169cab964d3c05fdbc759e4ce51eed747f8de3bfde737`},
	{name: "hot", family: natural, stops: `
		0a00002300003c00005500006d00008600009f0000b70000d10000e90000ff0300ff1c00ff3500ff4d00ff6600ff7f00ff9700ffb100
		ffc900ffe200fffb00ffff1fffff44ffff6affff8fffffb4ffffd9ffffff`},
	{name: "afmhot", family: natural, stops: `000000800000fe7f00fffe80ffffff`},
	{name: "gist_heat", family: natural, stops: `
		0000001f00004000006000007f00009f0000bf0000de2a00ff5400ff8000ffaa54ffd4a9ffffff`},
	{name: "copper", family: natural, stops: `0000003e27197d4f32bc774cfb9f65ffc77e`},
	{name: "pink", family: natural, stops: `
		1e0000381f1f4a2d2d593737643f3f6f47477a4e4e8354548b5959935e5e9b6464a26969a96d6db07272b77676bd7b7bc2807fc58983
		c79186ca998acca18ecfa891d1ae94d3b498d6bb9bd8c19edac7a1ddcda4dfd2a7e1d8aae3ddade6e3b0e8e8b3eaeabbececc3eeeeca
		f0f0d1f2f2d8f4f4dff6f6e6f8f8ecfafaf2fcfcf8ffffff`},
	{name: "summer", family: natural, stops: `007f66ffff66`},
	{name: "autumn", family: natural, stops: `ff0000ffff00`},
	{name: "winter", family: natural, stops: `0000ff00ff7f`},
	{name: "cubehelix", family: natural, stops: `
		0000000f06131811291a1f3d17314a15444e1657492067403272354d782f6e7a3190793eae7856c47a75d17f9ad48abbd09ad7c9ade9
		c2c2f2c1d5f3c8e5f0d7f0eeeaf8f2ffffff`},
	{name: "CMRmap", family: natural, stops: `00000026267f4c26be99337ffe4026e57f00e5be1ae5e580ffffff`},
	{name: "ocean", family: natural, stops: `007f00000055007faaffffff`},
	{name: "terrain", family: natural, stops: `
		3333992254ba1076dc0098fd00b2b201cc6733d67066e07a99ea84ccf58ffefe98e6de8bccbd7db29d6f997c62805c54997c76b29c98
		ccbebae5dedcffffff`},
	{name: "gist_earth", family: natural, stops: `
		0000000300580606740912750d1d76102977133477173e781a49791d537a215c7b24657c276d7d2b747e2e7c7f31817b33847536876f
		388a693a8d633d905d3f935741955144984a4b9b46579e4962a14c6da34f78a65280a85388aa5591ac5699ae58a1b159a9b35bb2b55d
		b7b55eb9b060bcac61bea863c0a365c5a471caa87dd0ad89d5b196dbb7a2e1bfafe6c9beecd3cdf1dedcf7ecebfdfafa`},
	{name: "Blues", family: natural, stops: `f7fbffddeaf6c5daee9dc9e06aaed64292c62171b508519c08306b`},
	{name: "Greens", family: natural, stops: `f7fcf5e4f4dfc6e8bfa0d89a74c47641ab5d238b45006d2c00441b`},
	{name: "Oranges", family: natural, stops: `fff5ebfde5cdfdcfa2fdad6bfc8c3cf16913d84801a636027f2704`},
	{name: "Reds", family: natural, stops: `fff5f0fddfd1fcbaa0fb9171fa6a4aef3b2ccb181da50f1567000c`},
	{name: "YlGnBu", family: natural, stops: `ffffd9ecf7b1c6e8b47fccbb40b6c31d91c0215ea8243494081d58`},
	{name: "YlOrRd", family: natural, stops: `ffffccfeec9ffed875fdb14bfc8c3cfc4d2ae31a1cbd0025800026`},
	{name: "matlab-hot", family: natural, stops: `000000550000aa0000ff0000ff5500ffaa00ffff00ffff80ffffff`},
	{name: "coolwarm", family: diverging, stops: `
		3a4cc04860d15673e06586ec7497f585a8fb95b6fea4c2feb4cdfac2d4f3d0dae9dcdcdce7d6ccf0ccbaf5c1a8f7b295f6a283f19072
		ea7c60e06650d34d40c53133b30326`},
	{name: "bwr", family: diverging, stops: `0000fffefefeff0000`},
	{name: "seismic", family: diverging, stops: `00004c0101fefefdfefe00007f0000`},
	{name: "Spectral", family: diverging, eitherWay: true, stops: `
		9e0142d43d4ef46d43fcad60fee08bfefebee6f598aadca466c2a53288bc5e4fa2`},
	{name: "RdBu", family: diverging, eitherWay: true, stops: `
		67001fb1182ad6604df4a482fddbc7f6f6f6d1e5f092c4de4393c32065ab053061`},
	{name: "RdYlBu", family: diverging, eitherWay: true, stops: `
		a50026d63026f46d43fcad60fee090fefebfe0f3f7aad8e874add14474b4313695`},
	{name: "RdYlGn", family: diverging, eitherWay: true, stops: `
		a50026d63026f46d43fcad60fee08bfefebdd9ef8ba6d86a66bd631a9850006837`},
	{name: "PiYG", family: diverging, eitherWay: true, stops: `
		8e0152c51b7dde77aef1b6dafde0eff7f7f7e6f5d0b8e1867fbc414d9221276419`},
	{name: "PRGn", family: diverging, eitherWay: true, stops: `
		40004b762a839970abc2a5cfe7d4e8f7f7f7d9f0d3a6dba05aae611b783700441b`},
	{name: "BrBG", family: diverging, eitherWay: true, stops: `
		5430058c510abf812ddfc27df6e8c3f5f5f5c7eae580cdc135978f01665e003c30`},
	{name: "PuOr", family: diverging, eitherWay: true, stops: `
		7f3b08b35806e08214fdb863fee0b6f7f7f7d8daebb2abd28073ac5427882d004b`},
	{name: "hsv", family: vivid, cyclic: true, stops: `
		ff0000ff1d00ff3b00ff5800ff7600ff9300ffb100ffce00ffec00f4ff00d6ff00b9ff009bff007eff0060ff0043ff0025ff0007ff00
		00ff1500ff3300ff5000ff6e00ff8b00ffa900ffc600ffe400fcff00deff00c1ff00a3ff0086ff0068ff004bff002dff000fff0d00ff
		2b00ff4800ff6600ff8300ffa100ffbe00ffdc00fff700fdff00e6ff00c9ff00abff008eff0070ff0052ff0035ff0017`},
	{name: "flag", family: natural, cyclic: true, stops: `
		ff0000ff3215ff6236ff8e5affb480ffd4a5ffecc9fffaeaffffffeafaffc9ecffa5d4ff80b4ff5a8eff3662ff1532ff0000ff0000ea
		0000c90000a500008000005a0000360000150000001500003600005a00007f0000a50000c90000ea0000ff0000`},
	{name: "twilight", family: diverging, cyclic: true, stops: `
		e1d8e2d2d5dab7c8cf9ab8c882a7c37095c0647fbc5f6ab65e53ae5c3b9e5725894a15673a10492f13363e113b5415456e1b4e862650
		9b374fab4c50b76154c17960c89174cda991d4bfb2ddd1d1e1d8e1`},
}
