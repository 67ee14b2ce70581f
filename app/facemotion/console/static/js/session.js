// Who is signed in, what they may do, and which collection they work in.

import { Api, path } from "./api.js";

// sessionStorage, so that a key survives a reload but not the closing of its tab.
const KEY = "facemotion.key";
const COLLECTION = "facemotion.collection";

export class Session {
  static get rememberedKey() {
    return sessionStorage.getItem(KEY);
  }

  static forget() {
    sessionStorage.removeItem(KEY);
  }

  static async open(key, onUnauthorized) {
    const session = new Session();
    session.api = new Api(key, onUnauthorized);
    session.status = await session.api.get("status");
    session.advice = await (await fetch("console/advice.json")).json();
    await session.loadCollections();
    sessionStorage.setItem(KEY, key);
    return session;
  }

  /** `need` is a right, or "admin" for `manage` on all collections. */
  may(need) {
    const { rights, collections } = this.status.key;
    if (need === "admin") return rights.includes("manage") && collections === null;
    return rights.includes(need) || rights.includes("manage");
  }

  async loadCollections() {
    this.collections = await this.api.all("collections");
    this.choose(sessionStorage.getItem(COLLECTION));
  }

  choose(id) {
    this.collection = this.collections.find((each) => each.id === id) ?? this.collections[0];
    sessionStorage.setItem(COLLECTION, this.collection?.id ?? "");
  }

  get collectionPath() {
    return path`collections/${this.collection.id}`;
  }

  subjectPath(id) {
    return this.collectionPath + path`/subjects/${id}`;
  }
}
